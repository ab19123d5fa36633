# XCS whose rules test the inputs that they ignore, and split on those that matter.
# docs/results/evidence.md says what happens without each part.
preset: xcs

from_task: sizes
split_threshold: 4.5
drop_fitness: 0.2
p_hash: 1.0
beta: 0.025
epsilon_0: 0.001
p_explore: 0.9
exploit_updates: none
update_order: error_first
theta_ga: 100
crossover: uniform
mu_action: 0.04
