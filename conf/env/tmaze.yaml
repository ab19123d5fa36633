# A corridor that ends in a junction. A cue, seen only at the start, says which way to turn.
# Written by `make generate`.
name: tmaze
# irrelevant_bits: 0
# action_noise: 0.0
# reward_noise: 0.0
# length: 10
# max_steps: null
