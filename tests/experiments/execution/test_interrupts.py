import contextlib
import signal

import pytest

from experiments.execution.executors import interrupts


def test_an_interrupt_that_a_library_swallows_still_arrives():
    with pytest.raises(KeyboardInterrupt), interrupts.never_lost():
        with contextlib.suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
            pytest.fail("The interrupt wasn't raised at once.")
        went_on = True
    assert went_on
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
