# @package _global_
# How often xcsm_evidence finds the optimum, on seeds that it wasn't tuned on.
sweep: algorithm=xcsm_evidence seeds=range(3000,3050)
variants:
  aliased: env=woods101,woods101half,woods102,maze7 env.irrelevant_bits=0,16
  unaliased: env=woods2
  hard: env=maze10,mazef8,mazef9,mazee2,lab1 seeds=range(3000,3010)
  registers: env=woods101 algorithm.memory_bits=1,2,4,8 seeds=range(3000,3010)
  corridor: env=tmaze env.length=50 seeds=range(3000,3010)
