# The root of every run's configuration. Written by `make generate`.
defaults:
  - _self_
  - algorithm: xcs
  - env: mux6
  - executor: auto
  - tracking: mlflow
  - experiment: null

# How many problems each trial lasts, explore and exploit. Null is the environment's own.
problems: null

# In place of `problems`: a trial ends with the problem in which it reaches so many steps.
steps: null

# Take all of an environment's defaults, or only its population size, P# and budget.
env_defaults: all

# The results folder. Null is `results/` and the experiment's or environment's name.
output: null

# `K/N` runs only share K of N of the trials, with K from 0. Null runs them all.
shard: null

# How many sets of values to draw for `interval(...)`.
samples: null

# Spread samples evenly, or at random.
sampler: sobol

# The seed of those draws.
sampler_seed: 0

# A count (`10` is seeds 0 to 9), a list (`[3,7]`) or `range(1000,1200)`.
seeds: 1

# Keys whose lists are paired off, not crossed: `[a,b]` or `[[a,b],[c,d]]`.
paired: []

# Which of the experiment's variants to run. Null is all.
variant: null

# Overrides, written as on the command line.
sweep: null

# Further overrides for each separately named part of the experiment.
variants: null

# Anything else. It is recorded, and has no effect.
notes: null
