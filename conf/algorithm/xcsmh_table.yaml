# XCSMH's register and exploration on a lookup table.
preset: xcsm_table

null_action: false
register_write: on_change
hierarchical_exploration: true
