# @package _global_
# Wilson's covering adds one rule, and Lanzi's library xcslib repeats it. Does that matter to XCSM?
seeds: 20
sweep: >-
  algorithm=xcsm env=woods101,maze7 problems=15000 algorithm.explore_until=12500
  algorithm.covering_repeats=false,true
