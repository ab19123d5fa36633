# The answer is 1 if an odd number of bits are.
# Written by `make generate`.
name: parity
# irrelevant_bits: 0
# action_noise: 0.0
# reward_noise: 0.0
# bits: 6
# shuffle: null
