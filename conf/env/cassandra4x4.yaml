# The animat senses its eight neighbours, and moves to one. Food pays 1000.
# Written by `make generate`.
name: cassandra4x4
# irrelevant_bits: 0
# action_noise: 0.0
# reward_noise: 0.0
# max_steps: 100
