# XCSMH with only the mechanisms of Lanzi (1998).
preset: xcsm1998

null_action: false
register_write: on_change
hierarchical_exploration: true
