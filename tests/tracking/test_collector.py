"""Keeping the garbage collector off the libraries must cost neither an interrupt nor memory."""

import subprocess
import sys

SCRIPT = """
import gc, signal, weakref
from tracking import collector

collector.spare_imports()
import decimal, fractions
assert not any(one is decimal for one in gc.get_objects())

class Cycle:
    def __init__(self):
        self.itself = self

garbage = weakref.ref(Cycle())
heap = [[] for _ in range(10**6)]
assert garbage() is None

signal.signal(signal.SIGALRM, signal.default_int_handler)
for _ in range(5):
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.002)
        while signal.getitimer(signal.ITIMER_REAL)[0]:
            gc.collect()
        gc.collect()
    except KeyboardInterrupt:
        print("interrupted")
"""


def test_imports_are_spared_garbage_is_freed_and_an_interrupt_during_a_search_arrives():
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT], text=True)
    assert printed.split() == ["interrupted"] * 5
