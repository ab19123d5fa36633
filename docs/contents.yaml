# The site's table of contents. A page that is missing here fails `make docs`.
root: README
subtrees:
  - caption: Begin
    entries:
      - file: docs/tutorial
      - file: docs/how-xcs-learns
      - file: docs/which-algorithm
  - caption: Run experiments
    entries:
      - file: docs/how-to/sweeps
      - file: docs/how-to/slurm
      - file: docs/how-to/clusters
      - file: docs/how-to/tuning
      - file: docs/how-to/tracking
      - file: docs/how-to/reproducing
  - caption: Analyse them
    entries:
      - file: docs/how-to/reports
      - file: docs/how-to/solved
      - file: docs/how-to/many-problems
      - file: docs/how-to/rules
  - caption: Bring your own
    entries:
      - file: docs/how-to/regression
      - file: docs/how-to/small-models
      - glob: docs/how-to/own-*
  - caption: Work in Python
    entries:
      - file: docs/how-to/python
      - file: docs/how-to/sweeps-from-python
      - file: docs/how-to/self-adaptive-mutation
  - caption: Reference
    entries:
      - glob: docs/reference/*
  - caption: Our results
    entries:
      - glob: docs/results/*
  - caption: The project
    entries:
      - file: docs/architecture
      - file: CHANGELOG
