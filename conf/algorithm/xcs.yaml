# Standard XCS, as Butz and Wilson (2002) describe it.
# It changes nothing: each parameter has its declared default, unless the task suggests another.
preset: xcs
