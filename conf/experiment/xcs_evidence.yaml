# @package _global_
# Rules that weigh their own evidence, on Boolean functions, with seeds that they weren't tuned on.
sweep: algorithm=xcs_evidence seeds=range(1000,1010) solved.level=0.999
variants:
  large: env=mux70,mux135 env.shuffle=null,1
  largest: env=mux264 env.shuffle=null,1 seeds=range(1000,1003)
  noisy: env=mux20 env.reward_noise=0.3 env.shuffle=null,1 algorithm=xcs,xcs_evidence
  parity: env=parity env.bits=5 algorithm=xcs,xcs_evidence
  carry: env=carry env.bits=8 algorithm=xcs,xcs_evidence
  majority: env=majority env.bits=7 algorithm=xcs,xcs_evidence
