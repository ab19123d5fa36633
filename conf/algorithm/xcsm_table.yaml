# XCSM's register on a lookup table, which doesn't generalise.
# Written by `make generate`.
#
# The comments show the preset's values, of which an environment may replace those not marked
# `fixed`. In a file of your own, a line without its `#` beats both.
preset: xcsm_table
# population_size: 800
# initial_population: empty
# initial_rules: ""
# initial_prediction: 0.01
# initial_error: 0.0
# initial_fitness: 0.001  # fixed
# covering: low_prediction  # fixed
# theta_mna: null
# cover_every_move: false
# phi: 1.0  # fixed
# covering_repeats: false
# covering_prediction: initial
# p_hash: 0.0  # fixed
# cover_spread: 0.5
# explore_regime: coin
# p_explore: 0.5
# explore_until: null
# action_selection: uniform
# p_random: 0.1  # fixed
# p_random_per: step
# p_random_until: null
# p_random_again: 1.0
# optimism: 0.0
# credit: accuracy
# tax: 0.1
# beta: 0.2  # fixed
# gamma: 0.8  # fixed
# trace_decay: 0.0
# cut_traces: true
# update_order: fitness_first  # fixed
# averaging: all_but_fitness
# experience_horizon: null
# gradient_descent: false  # fixed
# exploit_updates: all
# prediction: constant
# fitting: nlms
# x0: 1.0
# eta: 0.2
# rls_scale: 1000.0
# rls_memory: 1.0
# fitness_sharing: false
# accuracy: exponential  # fixed
# epsilon_0: 0.01  # fixed
# alpha: 0.1
# nu: 5.0
# generality_bonus: 0.0
# ga: true
# ga_niche: action_set
# ga_rate: 0.25
# theta_ga: 25.0
# ga_clock: all_steps  # fixed
# ga_restamps: true
# selection: roulette  # fixed
# tournament_size: 0.4
# chi: 0.8
# crossover: two_point
# mutation: niche
# mu: 0.0  # fixed
# mutation_step: 0.2
# mu_action: 0.04  # fixed
# action_mutation: whole
# inheritance: mean
# offspring_fitness: 0.1
# inherit_experience: false
# condense_from: null
# ga_subsumption: true
# ga_subsumers: parents
# action_set_subsumption: false
# theta_sub: 20
# specify: true  # fixed
# specify_experience: 20
# p_specify: 0.5
# relevance_threshold: null
# split_threshold: null
# evidence_patience: 48
# evidence_absorbs: true
# drop_fitness: null
# deletion_niche: match_set  # fixed
# deletion: size_and_fitness
# delta: 0.1
# theta_del: 20
# memory_bits: 1
# internal_actions: ternary
# null_action: true  # fixed
# register_write: always
# hierarchical_exploration: false
# p_random_internal: 0.0
# p_hash_internal: null
# p_hash_action: 0.15  # fixed
# mu_internal: null
# mu_internal_action: null
# own_selection: null
# own_crossover: null
# own_mutation: null
# own_covering: null
# own_update: null
# own_accuracy: null
# own_deletion_vote: null
# own_action_selection: null
# own_subsumption: null
# own_birth: null
# own_measure: null
