# Rules that split on the inputs that matter, with a register and multi-step returns.
# docs/results/xcsm-evidence.md says what happens without each part.
preset: xcs

from_task: sizes
split_threshold: 4.0
ga: false
p_hash: 1.0
beta: 0.012
epsilon_0: 0.003
population_size: 20000
memory_bits: 6
cover_every_move: true
register_write: on_change
p_hash_action: 0.25
gamma: 0.93
trace_decay: 0.97
experience_horizon: 5000
initial_prediction: 1.0
p_explore: 0.95
p_random_until: 300000
p_random_again: 0.25
pairs_per_action: 9
