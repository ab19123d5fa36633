# Runs on long-lived Ray actors.
kind: ray
