"""An edit must change a function's effective source exactly when it may change what it does."""

import pytest

from xcs.user_code import Code
from xcs.user_code.effective_source import effective_source

SOURCE = """
import math
from helpers import used
PARAMETERS = {"tau": 0.5}
STATE = {"rate": 0.04}
SCALE = 2
OTHER = 3
TABLE = [1]
TABLE[0] = 5

def helper(x):
    return x * SCALE

def f(x):
    return math.exp(helper(x)) + used() + TABLE[0]

def g(x):
    return OTHER
"""
HELPERS = "LEVEL = 1\ndef used():\n    return LEVEL\ndef spare():\n    return 7\n"


def of(old="", new="", source=SOURCE):
    assert old in source + HELPERS
    neighbours = (("helpers.py", HELPERS.replace(old, new)),)
    return effective_source(Code("f", source.replace(old, new), neighbours=neighbours))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("return OTHER", "return OTHER + 1"),
        ("OTHER = 3", "OTHER = 4"),
        ("def f(x):", 'def f(x):  # why\n    """What."""'),
        ("x * SCALE", "(x*SCALE)"),
        ("import math", '"""About."""\nimport json, math'),
        ("import used", "import spare, used"),
        ("return 7", "return 8"),
        ("0.5", "0.7"),
        ("def g(", "if __name__ == '__main__':\n    print(1)\ndef g("),
        ("def g(", "@numba.njit(cache=True)\ndef g("),
    ],
)
def test_an_edit_that_cant_matter(old, new):
    assert of(old, new) == of()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("math.exp", "math.sin"),
        ("x * SCALE", "x + SCALE"),
        ("SCALE = 2", "SCALE = 2.0"),
        ("TABLE[0] = 5", "TABLE[0] = 6"),
        ("import math", "import cmath as math"),
        ("LEVEL = 1", "LEVEL = 2"),
        ("0.04", "0.05"),
        ("OTHER = 3", "OTHER = TABLE.append(1)"),
        ("OTHER = 3", "SCALE += 1"),
        ("def g(", "@register\ndef g("),
        ("def g(x):", "def helper(x):"),
    ],
)
def test_an_edit_that_may(old, new):
    assert of(old, new) != of()


@pytest.mark.parametrize(
    "source",
    [
        "def g():\n    return 7\ndef f():\n    return globals()['g']()",
        "import helpers\ndef f():\n    return helpers.spare()",
        "from helpers import *\ndef f():\n    return spare()",
        "def f():\n    from helpers import spare\n    return spare()",
        "def f(:\n    return 7",
    ],
)
def test_what_is_reached_indirectly_counts(source):
    assert of("return 7", "return 8", source) != of(source=source)


def test_a_packages_modules_and_a_name_that_is_added_to_count():
    source = "import lib\nfrom lib.util import g\ndef f():\n    return lib.util.h()"
    versions = (("lib/util.py", f"def g(): pass\ndef h(): return {n}") for n in (1, 2))
    assert len({effective_source(Code("f", source, neighbours=(one,))) for one in versions}) == 2
    source = "A = [0]\nB = [0]\nC = A\nC += [1]\ndef f():\n    return len(A), len(B)"
    assert of("C = A", "C = B", source) != of(source=source)
