# The budget and the parameters that suit each task, where an algorithm's file gives none.
# xcs/defaults.py adds those that follow from a task's size, such as a table's population.

# Multiplexers. Rules that weigh their own evidence need other budgets for the larger ones.
mux3: {problems: 4000, population_size: 200, p_hash: 0.33}
mux6: {problems: 10000, population_size: 400, p_hash: 0.33}
mux11: {problems: 30000, population_size: 800, p_hash: 0.33}
mux20: {problems: 150000, problems_with_evidence: 200000, population_size: 2000, p_hash: 0.5}
mux37: &mux37
  problems: 800000
  problems_with_evidence: 400000
  population_size: 5000
  p_hash: 0.8
  mu: 0.02
  selection: tournament
  crossover: uniform
  update_order: error_first
# Where niches are seldom met, rules must live long, and prove themselves before they subsume.
mux70:
  <<: *mux37
  problems: 4000000
  problems_with_evidence: 1000000
  population_size: 30000
  p_hash: 1.0
  mu: 0.01
  beta: 0.05
  theta_sub: 127
  theta_ga: 100
# The settings of Nakata and Browne (2020).
mux135: &mux135
  <<: *mux37
  problems: 10000000
  problems_with_evidence: 3000000
  population_size: 100000
  p_hash: 1.0
  mu: 0.01
  beta: 0.026867
  theta_sub: 255
  epsilon_0: 0.007748
  averaging: none
  exploit_updates: none
  action_set_subsumption: true
  ga_subsumers: niche
mux264: {<<: *mux135, problems_with_evidence: 12000000}

rmux3: &rmux
  problems: 20000
  population_size: 400
  cover_spread: 1.0
  selection: tournament
  crossover: uniform
rmux6: {<<: *rmux, problems: 100000, population_size: 800}
rmux11: {<<: *rmux, problems: 200000, population_size: 4000}
rmux20: {<<: *rmux, problems: 600000, population_size: 20000}

# Any maze that isn't named below, and a subclass of xcs.Environment.
maze: &maze {problems: 20000, population_size: 3000, p_hash: 0.3, mu: 0.01, gradient_descent: true}
lab1: {<<: *maze, problems: 40000, population_size: 6000}
woods7: {<<: *maze, problems: 40000, population_size: 6000}
woods1: {problems: 4000, population_size: 800, p_hash: 0.5, mu: 0.01}
woods2: {problems: 10000, population_size: 800, p_hash: 0.5, mu: 0.01}
# Lanzi's mazes have his population sizes.
woods100: {problems: 15000, population_size: 1600}
woods101: {problems: 15000, population_size: 1600}
woods101half: {problems: 15000, population_size: 2800}
woods102: {problems: 15000, population_size: 2000}
maze7: {problems: 15000, population_size: 1600}
maze10: {problems: 15000, population_size: 2000}
mazef4: {problems: 15000, population_size: 1600}
tmaze: {problems: 20000, population_size: 800, gamma: 0.98}

# A table of classes. The docs on one's own data say on which tables these were chosen.
classes:
  cover_spread: 0.6
  exploit_updates: none
  selection: tournament
  tournament_size: 0.2
  crossover: uniform
# What changes there for a learner that is told each right answer: see docs/results/ucs.md.
supervised: {fitness_sharing: true, tournament_size: 0.1}

# docs/results/xcsf.md says on which problems these were chosen.
regression: &regression
  explore_regime: always
  fitting: rls
  update_order: error_first
  beta: 0.1
  epsilon_0: 0.003
  theta_ga: 200
  selection: tournament
  crossover: uniform
  mutation_step: 0.6
# Few and noisy rows call for cautious rules, and for little favour to the most exact ones.
numbers: {<<: *regression, beta: 0.03, rls_scale: 3.0, nu: 1.0, tournament_size: 0.1}

# A learner that recalls earlier steps. docs/results/xcsm-evidence.md says how these were chosen.
recall:
  steps: 300000
  presets: &recall
    xcsm_evidence:
      recall: 6
      memory_bits: 0
      population_size: 10000
      gamma: 0.95
      trace_decay: 0.8
      experience_horizon: null
      p_random: 0.5
      p_random_until: null
      p_random_again: 1.0

# Observations that are bits and categories. docs/results/gymnasium.md says how these were chosen.
gymnasium: &gymnasium
  steps: 400000
  gamma: 0.9
  p_hash: 0.0
  p_random: 0.5
  mu: 0.01
  epsilon_0: 0.001
  gradient_descent: true
  ga_subsumption: false  # Until the first reward, every rule is accurate.
  presets: &discrete
    <<: *recall
    xcs_evidence:
      <<: &splits_alone {ga: false, drop_fitness: null, initial_prediction: 0.0, p_random: 0.3}
      split_threshold: 2.0
      beta: 0.007
      epsilon_0: 0.0001
      replays: 8
      replay_memory: 400000
# Intervals must be narrow, and their ends must move, to find the edges in real inputs.
real_observations:
  <<: *gymnasium
  steps: 250000
  better: xcs_evidence
  cover_spread: 0.2
  mu: 0.1
  presets:
    <<: *recall
    xcs_evidence:
      <<: *splits_alone
      gamma: 0.997
      beta: 0.003
      epsilon_0: 0.005
      baseline_rate: 0.2
      trace_decay: 0.62
      cut_traces: false
      p_explore: 0.75
      exploit_updates: all
# What xcs_evidence adds there if random play did no worse for holding its actions. A payoff must not
# look ahead into a long random stretch.
holds: {longest_hold: 64, cut_traces: true, trace_decay: 0.8}
# An observation that is only a state's number has no parts that a rule could ignore. The GA could
# then only copy rules, and the copies would crowd out those of rare states.
numbered_states:
  steps: 400000
  gamma: 0.9
  p_hash: 0.0
  p_random: 1.0
  mu: 0.0
  chi: 0.0
  presets: {<<: *discrete, xcs: {ga: false}}
