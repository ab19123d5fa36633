# A multiplexer whose inputs are numbers from 0 to 1, each of which counts as 1 from 0.5.
# Written by `make generate`.
name: rmux
# irrelevant_bits: 0
# action_noise: 0.0
# reward_noise: 0.0
# bits: 6
# shuffle: null
