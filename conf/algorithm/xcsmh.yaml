# `xcsm` with hierarchical exploration, writing to its register only on a change.
# See Lanzi (1998), section 7.2.
preset: xcsm

null_action: false
register_write: on_change
hierarchical_exploration: true
