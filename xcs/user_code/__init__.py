"""A user's own code as data: what it consists of, what it declares, and whether it may run."""

from xcs.user_code.code import Code, UntrustedCode, cached, is_stored, trust, within
from xcs.user_code.reading import as_code, named, of_class

__all__ = [
    "Code",
    "UntrustedCode",
    "as_code",
    "cached",
    "is_stored",
    "named",
    "of_class",
    "trust",
    "within",
]
