"""Mechanisms that XCS and XCSM lack. Begin with `extension.py`, and then `forgetting.py`."""
