# XCS as Wilson (1995) published it.
# Some values are also the declared defaults. They stand here so that no task replaces them.
preset: xcs

ga_niche: match_set
ga_clock: all_steps
covering: low_prediction
accuracy: exponential
update_order: fitness_first
averaging: all
exploit_updates: previous
deletion_niche: match_set
theta_del: null
selection: roulette
crossover: one_point
mutation: free
action_mutation: symbols
ga_subsumption: false
action_set_subsumption: false
specify: false
gradient_descent: false
beta: 0.2
gamma: 0.71
theta_ga: 25
chi: 0.8
