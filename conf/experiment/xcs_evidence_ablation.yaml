# @package _global_
# xcs_evidence without each of its parts. A trial stops once it answers 99.9% of the inputs.
sweep: algorithm=xcs_evidence seeds=range(1000,1008) solved.level=0.999 solved.stop=true
variants:
  whole: &problems env=mux70
