# The first k bits are the address of the answer among the other 2^k.
# Written by `make generate`.
name: mux6
# irrelevant_bits: 0
# action_noise: 0.0
# reward_noise: 0.0
# bits: 6
# shuffle: null
# payoff: plain
