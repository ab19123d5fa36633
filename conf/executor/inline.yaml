# Runs in this process, one trial after another.
kind: inline
