"""The files that a user's source names. A compiled library opens them unseen by the audit hook."""

import functools
import re
from pathlib import Path

from xcs.user_code import syntax
from xcs.user_code.code import Code
from xcs.user_code.effective_source import effective_source


@functools.cache
def named_files(code: Code, file: str) -> list[Path]:
    """Each text that looks like a file's name, in the working folder and beside the code's file."""
    names = filter(re.compile(r"[^\n]+\.\w+").fullmatch, syntax.mentioned(effective_source(code)))
    return [folder / name for name in names for folder in {Path(), Path(file).parent}]
