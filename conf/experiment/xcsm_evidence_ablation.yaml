# @package _global_
# xcsm_evidence with one thing changed at a time.
sweep: algorithm=xcsm_evidence env=woods102,maze10,mazee2,mazef9,lab1 seeds=range(3000,3008)
variants:
  whole: algorithm.memory_bits=6
  two_bits: algorithm.memory_bits=2
  binary_writes: algorithm.internal_actions=binary
  one_step_returns: algorithm.trace_decay=0
  no_forgetting: algorithm.experience_horizon=null
  # These two are many times slower.
  with_drops: algorithm.drop_fitness=0.2 env=woods102 seeds=range(3000,3002)
  with_ga: algorithm.ga=true algorithm.theta_ga=5000 env=woods102 seeds=range(3000,3002)
