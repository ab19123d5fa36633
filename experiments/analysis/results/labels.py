"""Short names that tell configurations apart, such as `xcsm, beta=0.1`."""

import collections
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from experiments.analysis.results.groups import Group
from experiments.errors import Refused
from tracking.sweep import as_typed

NAMES = ("variant", "algorithm", "env")
_SEPARATOR = ", "


def shown(value: Any) -> str:
    """A setting's value, without the many digits of a sampled one."""
    if isinstance(value, float) and len(repr(value)) > 10:
        return f"{value:.4g}"
    return as_typed(value)


def short_key(key: str, swept: Iterable[str]) -> str:
    """A swept key without its group, unless another has the same name."""
    name = key.rpartition(".")[2]
    return key if sum(other.rpartition(".")[2] == name for other in swept) > 1 else name


def labels(
    groups: Sequence[Group],
    swept: Sequence[str],
    new: Mapping[str, str],
    telling: Mapping[Group, list[str]] | None = None,
) -> dict[Group, str]:
    """A different label for each group, with the `telling_keys` of more groups if those are given.

    `new` renames whole labels, or parts of them.
    """
    found, telling = {}, telling or telling_keys(groups, swept)
    for group in groups:
        keys = telling[group]
        parts = {key: _part(group, key, swept) for key in keys}
        # The learner's whole label, as a ranking shows it, takes the place of its first part.
        learner = [key for key in keys if not _is_of_the_problem(key)]
        renamed = {k: new.get(_override(group, k), new.get(v, v)) for k, v in parts.items()}
        if name := new.get(_SEPARATOR.join(map(parts.__getitem__, learner))):
            renamed = {k: v for k, v in renamed.items() if k not in learner[1:]} | {
                learner[0]: name
            }
        found[group] = new.get(_SEPARATOR.join(parts.values()), _SEPARATOR.join(renamed.values()))
    # The same settings can differ in their folder, or in the version of the engine's results.
    for marks in ({g: str(g.sources[0].origin) for g in groups}, {g: g.id[:8] for g in groups}):
        alike = collections.defaultdict(set)
        for group, label in found.items():
            alike[label].add(marks[group])
        found = {
            group: f"{label} ({marks[group]})" if len(alike[label]) > 1 else label
            for group, label in found.items()
        }
    return found


def renamings(
    texts: Iterable[str], groups: Sequence[Group], swept: Sequence[str]
) -> dict[str, str]:
    """Read each `OLD=NEW`. Both may hold an `=`, so OLD is the longest start that is a name."""
    wholes, known = list(labels(groups, swept, {}).values()), set()
    for group in groups:
        for key in group.settings.keys() & {*swept, *NAMES}:
            known |= {_part(group, key, swept), _override(group, key)}
    known.update(wholes)
    for group, keys in telling_keys(groups, swept).items():
        learner = (_part(group, key, swept) for key in keys if not _is_of_the_problem(key))
        known.update(filter(None, [_SEPARATOR.join(learner)]))
    known.update(str(g.settings["env.path"]) for g in groups if g.settings.get("env.path"))
    found = {}
    for text in texts:
        olds = [old for old in known if text.startswith(f"{old}=") and text[len(old) + 1 :]]
        if not olds:
            examples = "; ".join(wholes[:8])
            raise Refused(
                f"--label {text}: must be OLD=NEW, with a label or a part of one: {examples}"
            )
        old = max(olds, key=len)
        found[old] = text[len(old) + 1 :]
    return found


def telling_keys(groups: Sequence[Group], swept: Sequence[str]) -> dict[Group, list[str]]:
    """Those of each label. The name of a variant or of an algorithm stands for all that it sets."""
    runs = (each for folder in {group.folder for group in groups} for each in folder.invocations)
    typed = {
        word.lstrip("+").partition("=")[0] for each in runs for word in each.get("command", ())
    }

    def family(group: Group, key: str) -> tuple[Any, ...] | None:
        """The configurations among which a key must vary to be worth showing."""
        if key in typed or key == "variant":
            return None
        if key.startswith("algorithm.") and {"variant", "algorithm"} & set(swept):
            return key, *map(group.settings.get, NAMES)
        variant = group.settings.get("variant")
        return (key, variant) if variant and "variant" in swept else None

    values = collections.defaultdict(set)
    for group in groups:
        for key in group.settings.keys() & swept:
            values[family(group, key)].add(repr(group.settings[key]))
    return {
        group: [
            key
            for key in swept
            if key in group.settings and (not (kin := family(group, key)) or len(values[kin]) > 1)
        ]
        or ["variant" if "variant" in group.settings else "algorithm"]
        for group in groups
    }


def _is_of_the_problem(key: str) -> bool:
    return key.partition(".")[0] in ("env", "problems", "steps")


def _part(group: Group, key: str, swept: Iterable[str]) -> str:
    return ("" if key in NAMES else f"{short_key(key, swept)}=") + shown(group.settings.get(key))


def _override(group: Group, key: str) -> str:
    return f"{key}={shown(group.settings.get(key))}"
