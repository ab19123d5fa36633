"""Categories that were typed in several ways, such as Yes and yes."""

import collections
import re

import pyarrow as pa
import pyarrow.compute as pc

from xcs.data.table import folded

# Among other short texts the case may mean something, as in the genotypes AA, Aa and aa.
_SHORT_WORDS = re.compile(r"no|ja|s[ií]|ok|.*\d.*")
_ANSWERS = [set(pair) for pair in ("yn", "jn", "tf", "mf", "mw")]


def unified(texts: pa.Array) -> tuple[pa.Array, dict[str, str]]:
    """With each text in its commonest spelling, and what that replaces."""
    if not pa.types.is_string(texts.type) or _are_folded(texts):
        return texts, {}
    spellings = collections.defaultdict(list)
    for text, _ in collections.Counter(texts.drop_null().to_pylist()).most_common():
        spellings[folded(text)].append(text)
    are_answers = set(spellings) in _ANSWERS
    replaced = {
        other: usual
        for key, (usual, *others) in spellings.items()
        if others and (are_answers or _is_word(key))
        for other in others
    }
    if not replaced:
        return texts, {}
    return pa.array([replaced.get(one, one) for one in texts.to_pylist()], pa.string()), replaced


def _are_folded(texts: pa.Array) -> bool:
    """It spares the columns of numbers a slow look at each cell."""
    is_ascii = pc.all(pc.string_is_ascii(texts)).as_py()
    return bool(is_ascii and pc.ascii_rtrim(pc.ascii_lower(texts), ".").equals(texts))


def _is_word(text: str) -> bool:
    is_genotype = re.fullmatch(r"(([a-z])\2)+", text)
    return bool((len(text) > 2 or _SHORT_WORDS.fullmatch(text)) and not is_genotype)
