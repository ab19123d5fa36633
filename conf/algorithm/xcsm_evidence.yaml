# Rules that split on the inputs that matter, with a register and multi-step returns.
# Written by `make generate`.
#
# The comments show the preset's values, of which an environment may replace those not marked
# `fixed`. In a file of your own, a line without its `#` beats both.
preset: xcsm_evidence
# population_size: 20000  # fixed
# initial_population: empty
# initial_rules: ""
# initial_prediction: 1.0  # fixed
# initial_error: 0.0
# initial_fitness: 0.01
# covering: missing_actions
# theta_mna: null
# cover_every_move: true  # fixed
# phi: 0.5
# covering_repeats: false
# covering_prediction: initial
# p_hash: 1.0  # fixed
# cover_spread: 0.5
# explore_regime: coin
# p_explore: 0.95  # fixed
# explore_until: null
# action_selection: uniform
# p_random: 1.0
# p_random_per: step
# p_random_until: 300000  # fixed
# p_random_again: 0.25  # fixed
# optimism: 0.0
# credit: accuracy
# tax: 0.1
# beta: 0.012  # fixed
# gamma: 0.93  # fixed
# trace_decay: 0.97  # fixed
# cut_traces: true
# update_order: prediction_first
# averaging: all_but_fitness
# experience_horizon: 5000  # fixed
# gradient_descent: false
# exploit_updates: all
# prediction: constant
# fitting: nlms
# x0: 1.0
# eta: 0.2
# rls_scale: 1000.0
# rls_memory: 1.0
# fitness_sharing: false
# accuracy: power
# epsilon_0: 0.003  # fixed
# alpha: 0.1
# nu: 5.0
# generality_bonus: 0.0
# ga: false  # fixed
# ga_niche: action_set
# ga_rate: 0.25
# theta_ga: 25.0
# ga_clock: explore_steps
# ga_restamps: true
# selection: roulette
# tournament_size: 0.4
# chi: 0.8
# crossover: two_point
# mutation: niche
# mu: 0.04
# mutation_step: 0.2
# mu_action: null
# action_mutation: whole
# inheritance: mean
# offspring_fitness: 0.1
# inherit_experience: false
# condense_from: null
# ga_subsumption: true
# ga_subsumers: parents
# action_set_subsumption: false
# theta_sub: 20
# specify: false
# specify_experience: 20
# p_specify: 0.5
# relevance_threshold: null
# split_threshold: 4.0  # fixed
# evidence_patience: 48
# evidence_absorbs: true
# drop_fitness: null
# deletion_niche: action_set
# deletion: size_and_fitness
# delta: 0.1
# theta_del: 20
# memory_bits: 6  # fixed
# internal_actions: ternary
# null_action: false
# register_write: on_change  # fixed
# hierarchical_exploration: false
# p_random_internal: 0.0
# p_hash_internal: null
# p_hash_action: 0.25  # fixed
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
