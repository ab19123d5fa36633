# XCSM's register on a lookup table, which doesn't generalise.
# No condition has a `#`, so each rule is one entry of the table.
preset: xcs

memory_bits: 1
null_action: true
gradient_descent: false
covering: low_prediction
phi: 1.0
initial_fitness: 0.001
p_random: 0.1
beta: 0.2
gamma: 0.8
update_order: fitness_first
accuracy: exponential
epsilon_0: 0.01
ga_clock: all_steps
selection: roulette
deletion_niche: match_set
specify: true
p_hash: 0.0
p_hash_action: 0.15
mu: 0.0
mu_action: 0.04
