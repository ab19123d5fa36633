# A Boolean function of yours, which runs compiled.
# Written by `make generate`.
name: boolean
# irrelevant_bits: 0
# action_noise: 0.0
# reward_noise: 0.0
# bits: 6
# shuffle: null
# function: null
