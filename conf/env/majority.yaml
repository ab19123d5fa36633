# The answer is 1 if more than half of the bits are.
# Written by `make generate`.
name: majority
# irrelevant_bits: 0
# action_noise: 0.0
# reward_noise: 0.0
# bits: 6
# shuffle: null
