# Tabular Q-learning: a rule for each input, register value and action, and room for all.
preset: xcs

from_task: table
ga: false
p_hash: 0.0
cover_spread: 0.0
gradient_descent: false
internal_actions: binary
