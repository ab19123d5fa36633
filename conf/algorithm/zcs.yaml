# ZCS (Wilson 1994), whose rules have only a strength.
# The roulette runs over strengths, and its problems both teach and are measured.
preset: xcs

credit: strength
initial_population: random
initial_prediction: 0.02
covering: low_prediction
covering_prediction: population_mean
explore_regime: always
action_selection: roulette
p_random: 1.0
exploit_updates: all
ga_niche: population
selection: roulette
chi: 0.5
crossover: one_point
mutation: free
action_mutation: symbols
inheritance: mean_if_crossed
mu: 0.002
