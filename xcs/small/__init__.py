"""A small model: a few of a population's rules, shortened and weighed. Begin at `fitting.py`."""
