# @package _global_
# Wilson (1995, section 5.2) expects fewer rules from a fitness that favours the more general of
# the accurate ones. He gives no formula, so this one is ours.
seeds: 20
sweep: algorithm=xcs1995 env=mux6,mux11 problems=30000 algorithm.generality_bonus=0,2,8
