# The answer is the carry from adding the input's two halves, highest bit first.
# Written by `make generate`.
name: carry
# irrelevant_bits: 0
# action_noise: 0.0
# reward_noise: 0.0
# bits: 6
# shuffle: null
