# XCS with a register and multi-step returns, for aliased problems.
# docs/results/xcsmt.md gives the reason for each value, and what happens without it.
preset: xcs

population_size: 50000
memory_bits: 2
internal_actions: binary
cover_every_move: true
register_write: on_change
gamma: 0.9
trace_decay: 0.9
beta: 0.025
experience_horizon: 5000
update_order: prediction_first
gradient_descent: false
initial_prediction: 1.0
optimism: 0.5
p_explore: 0.9
p_random: 1.0
p_random_until: 60000
p_random_again: 0.25
relevance_threshold: 4.5
p_hash: 1.0
p_hash_internal: 0.0
theta_ga: 5000
mu: 0.002
mu_internal: 0.0
mu_action: 0.0
inherit_experience: true
