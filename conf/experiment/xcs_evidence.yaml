# @package _global_
# Rules that weigh their own evidence beside plain XCS, on seeds that they weren't tuned on.
sweep: algorithm=xcs,xcs_evidence seeds=range(1000,1020)
variants:
  noisy: env=mux20 env.reward_noise=0.3 env.shuffle=null,1 problems=200000
  parity: env=parity env.bits=5
  carry: env=carry env.bits=8
  majority: env=majority env.bits=7
  real: env=rmux6,rmux11
