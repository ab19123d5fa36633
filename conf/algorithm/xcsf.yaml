# XCSF (Wilson 2002), whose rules compute their predictions from the input.
preset: xcs

prediction: linear
