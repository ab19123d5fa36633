# `xcsm` with hierarchical exploration, writing to its register only on a change.
# Written by `make generate`.
#
# The comments show the preset's values, of which an environment may replace those not marked
# `fixed`. In a file of your own, a line without its `#` beats both.
preset: xcsmh
# population_size: 800
# initial_population: empty
# initial_rules: ""
# initial_prediction: 0.028  # fixed
# initial_error: 0.0008  # fixed
# initial_fitness: 4e-05  # fixed
# covering: low_prediction  # fixed
# theta_mna: null
# cover_every_move: false
# phi: 5.8  # fixed
# covering_repeats: false
# covering_prediction: initial
# p_hash: 0.53  # fixed
# cover_spread: 0.5
# explore_regime: coin
# p_explore: 0.5
# explore_until: null
# action_selection: uniform
# p_random: 0.16  # fixed
# p_random_per: step
# p_random_until: null
# p_random_again: 1.0
# optimism: 0.0
# credit: accuracy
# tax: 0.1
# beta: 0.021  # fixed
# gamma: 0.67  # fixed
# trace_decay: 0.87  # fixed
# cut_traces: true
# update_order: prediction_first  # fixed
# averaging: all  # fixed
# experience_horizon: null
# gradient_descent: true  # fixed
# exploit_updates: all
# prediction: constant
# fitting: nlms
# x0: 1.0
# eta: 0.2
# rls_scale: 1000.0
# rls_memory: 1.0
# fitness_sharing: false
# accuracy: power
# epsilon_0: 0.0008  # fixed
# alpha: 0.2  # fixed
# nu: 3.7  # fixed
# generality_bonus: 0.0
# ga: true
# ga_niche: action_set
# ga_rate: 0.25
# theta_ga: 95  # fixed
# ga_clock: all_steps  # fixed
# ga_restamps: true
# selection: roulette  # fixed
# tournament_size: 0.4
# chi: 0.65  # fixed
# crossover: one_point  # fixed
# mutation: free  # fixed
# mu: 0.013  # fixed
# mutation_step: 0.2
# mu_action: 0.022  # fixed
# action_mutation: whole
# inheritance: mean
# offspring_fitness: 0.25  # fixed
# inherit_experience: false
# condense_from: null
# ga_subsumption: true
# ga_subsumers: parents
# action_set_subsumption: false
# theta_sub: 80  # fixed
# specify: true  # fixed
# specify_experience: 6  # fixed
# p_specify: 0.92  # fixed
# relevance_threshold: null
# split_threshold: null
# evidence_patience: 48
# evidence_absorbs: true
# drop_fitness: null
# deletion_niche: action_set
# deletion: size_and_fitness
# delta: 0.1  # fixed
# theta_del: 19  # fixed
# memory_bits: 1
# internal_actions: ternary
# null_action: false
# register_write: on_change  # fixed
# hierarchical_exploration: true  # fixed
# p_random_internal: 0.0
# p_hash_internal: 0.47  # fixed
# p_hash_action: 0.4  # fixed
# mu_internal: 0.13  # fixed
# mu_internal_action: 0.025  # fixed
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
