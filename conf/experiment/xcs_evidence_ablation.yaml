# @package _global_
# xcs_evidence without each of its parts. A trial stops once it answers 99.9% of the inputs.
sweep: >-
  algorithm=xcs_evidence env=mux37,parity5 env.reward_noise=0,0.3 problems=600000
  seeds=range(1000,1008) solved.level=0.999 solved.stop=true
variants:
  whole: algorithm.ga=true
  no_drops: algorithm.drop_fitness=null
  every_rule_drops: algorithm.drop_fitness=0
  no_absorbing: algorithm.evidence_absorbs=false
  no_ga: algorithm.ga=false
  usual_learning_rate: algorithm.beta=0.2
  no_splits: algorithm.split_threshold=1000
  large: >-
    env=mux135 env.reward_noise=0 problems=3000000 seeds=range(1000,1004)
    algorithm.drop_fitness=0.2,null
