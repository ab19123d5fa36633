# The first k bits are the address of the answer among the other 2^k.
# Written by `make generate`.
name: mux37
# irrelevant_bits: 0
# action_noise: 0.0
# reward_noise: 0.0
# bits: 37
# shuffle: null
# payoff: plain
