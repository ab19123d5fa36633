"""A paper as the `notes` of its experiment state it, checked against the sweep before that runs."""

import contextlib
import dataclasses
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

from experiments import trials
from experiments.errors import Refused
from experiments.replication import measures, populations  # noqa: F401 (it adds its measures)
from experiments.sweep import overrides
from experiments.sweep.planning import Sweep
from xcs.kernel.trial.curves import COLUMNS
from xcs.measures import TO_SOLVE
from xcs.settings import declare
from xcs.settings.declare import SettingError, setting

ABOUT = 0.25
_MOST = 10**12


@dataclasses.dataclass
class _Values:
    """Every key that takes a single value, in the notes, a claim or a figure."""

    title: str = setting("", "")
    text: str = setting("", "")
    claim: str = setting("", "")
    caption: str = setting("", "")
    published: str = setting("", "")
    settings: Literal["published", "fitted", "deviates"] = setting("published", "")
    statistic: Literal["mean", "median"] = setting("mean", "")
    about: float = setting(0, "")
    within: float = setting(ABOUT, "", low=0, high=100)
    at_least: float = setting(0, "")
    at_most: float = setting(0, "")
    measure: str = setting("", "")
    curve: str = setting("", "")
    level: float = setting(0, "")
    aliased: bool = setting(True, "")
    at: int = setting(1, "", low=1, high=_MOST)
    since: int = setting(0, "", low=0, high=_MOST)
    problems: int = setting(1, "", low=1, high=_MOST)
    steps: int = setting(1, "", low=1, high=_MOST)
    bit: int = setting(1, "", low=1, high=_MOST)
    positions: int = setting(1, "", low=1, high=_MOST)
    show: Literal["curves", "rules", "predictions", "policy"] = setting("curves", "")


_PAIRS = ("during", "cell")
_OPTIONS = {name for one in measures.MEASURES.values() for name in one.options}
_QUANTITY = {"of", "measure", *_OPTIONS}
_TOLERANCE = ("about", "within", "at_least", "at_most")
_CLAIM = {"claim", "published", "settings", "statistic", "over", *_TOLERANCE, *_QUANTITY}


@dataclasses.dataclass(frozen=True)
class Quantity:
    """A measure with its options, and the ids of the configurations that it is taken of."""

    name: str
    measure: measures.Reading
    options: Mapping[str, Any]
    configurations: list[str]


@dataclasses.dataclass(frozen=True)
class Claim:
    """A quantity, or its ratio to another, that the paper puts between two bounds."""

    text: str
    published: str
    settings: str
    statistic: measures.Statistic
    quantity: Quantity
    over: Quantity | None
    least: float
    most: float


@dataclasses.dataclass(frozen=True)
class Figure:
    """`lines` names each configuration in it, by id."""

    caption: str
    show: str
    curves: list[str]
    lines: dict[str, str]


@dataclasses.dataclass(frozen=True)
class Paper:
    """What is to be judged and drawn.

    `own_experiments` are written like claims, but are the replicator's and never count as the
    paper's. `left_out` counts the claims about variants that aren't run.
    """

    title: str
    text: str
    claims: list[Claim]
    own_experiments: list[Claim]
    figures: list[Figure]
    left_out: int

    def deviating(self) -> "Paper":
        """The paper with every row marked as run on other settings than its own."""
        claims, own = (
            [dataclasses.replace(row, settings="deviates") for row in rows]
            for rows in (self.claims, self.own_experiments)
        )
        return dataclasses.replace(self, claims=claims, own_experiments=own)


@contextlib.contextmanager
def within(place: str) -> Iterator[None]:
    """Say where in the paper a fault is."""
    try:
        yield
    except (Refused, SettingError) as error:
        raise Refused(f"{place}: {error}") from None


def read(sweep: Sweep, all_variants: list[str]) -> Paper:
    """The claims and figures of a sweep, which may run just some of its experiment's variants."""
    name = sweep.config["experiment"]
    with within(f"{name}: notes"):
        keys = {"title", "text", "settings", "shared", "claims", "own_experiments", "figures"}
        notes = _checked(sweep.config.get("notes", {}), keys)
        if not notes.get("claims"):
            raise Refused("has no `claims`; docs/how-to/own-paper.md says how to write them")
    reader = _Reader(sweep, set(all_variants), notes.get("settings", "published"))
    parsers = {"claims": reader.claim, "own_experiments": reader.claim, "figures": reader.figure}
    parts: dict[str, list[Any]] = {key: [] for key in parsers}
    for key, parse in parsers.items():
        if not isinstance(entries := notes.get(key, []), list):
            raise Refused(f"{name}: notes: {key}: must be a list")
        for number, entry in enumerate(entries, 1):
            with within(f"{name}: {key[:-1]} {number}"), contextlib.suppress(_NotRun):
                parts[key].append(parse(entry))
    if not (parts["claims"] or parts["own_experiments"]):
        raise Refused(f"variant: no claim of {name} can be judged from these alone")
    left_out = len(notes["claims"]) - len(parts["claims"])
    return Paper(notes.get("title", name), notes.get("text", ""), **parts, left_out=left_out)


class _NotRun(Exception):
    """A claim or a figure is about a variant that `variant=` leaves out."""


class _Reader:
    def __init__(self, sweep: Sweep, all_variants: set[str], settings: str) -> None:
        self._variants = sweep.variants
        self._all_variants = all_variants
        self._settings = settings
        self._configurations = {each.id: each for each, _ in sweep.plan}
        self._seeds = {each.id: set(seeds) for each, seeds in sweep.plan}

    def claim(self, entry: object) -> Claim:
        values = _checked(entry, _CLAIM, required=("claim", "measure"))
        least, most = _bounds(values)
        own = {key: value for key, value in values.items() if key in _QUANTITY}
        quantity, over = self._quantity(own), None
        if "over" in values:
            with within("over"):
                other = values["over"]
                other = _checked({"measure": other} if type(other) is str else other, _QUANTITY)
                same = other.get("measure", own["measure"]) == own["measure"]
                over = self._quantity((own if same else {"of": own.get("of", "")}) | other)
                both = (*quantity.configurations, *over.configurations)
                if not set.intersection(*(self._seeds[id] for id in both)):
                    raise Refused("a ratio is taken seed by seed, and these share no seed")
        return Claim(
            values["claim"],
            values.get("published", f"about {values['about']:,g}" if "about" in values else ""),
            values.get("settings", self._settings),
            values.get("statistic", quantity.measure.statistic),
            quantity,
            over,
            least,
            most,
        )

    def figure(self, entry: object) -> Figure:
        values = _checked(entry, {"caption", "of", "show", "curves"}, required=("caption",))
        show, curves = values.get("show", "curves"), values.get("curves", ["performance"])
        if "curves" in values and show != "curves":
            raise Refused(f"curves: has no effect with show: {show}")
        if not isinstance(curves, list) or not curves:
            raise Refused("curves: must be a list, such as [performance, macroclassifiers]")
        if isinstance(of := values.get("of", ""), dict) and of:
            lines = {self._one(selection): str(label) for label, selection in of.items()}
        else:
            lines = dict.fromkeys(self._select(of), "")
        declare.refuse_unknown(map(str, curves), self._curves(lines), "curve")
        if show != "curves" and len(lines) > 1:
            raise Refused(f"of: show: {show} takes one configuration, not {len(lines)}")
        if show in ("predictions", "policy"):
            self._require(measures.MAZE, next(iter(lines)), f"show: {show}")
        return Figure(values["caption"], show, curves, lines)

    def _quantity(self, values: dict[str, Any]) -> Quantity:
        name, of = values["measure"], values.get("of", "")
        curves = self._curves(self._select(of))
        declare.refuse_unknown([name], [*measures.MEASURES, *curves], "measure")
        measure = measures.MEASURES.get(name) or measures.of_curve(name)
        options = {key: value for key, value in values.items() if key in _OPTIONS}
        for key in options.keys() - measure.options.keys():
            raise Refused(f"{key}: is no option of {name}")
        for key in (key for key, must in measure.options.items() if must and key not in options):
            raise Refused(f"{name} needs `{key}`")
        if "at" in options and "during" in options:
            raise Refused("takes `at` or `during`, not both")
        if "curve" in options:
            declare.refuse_unknown([options["curve"]], curves, "curve")
        ids = self._select(of) if measure.reads == "groups" else [self._one(of)]
        for id in ids:
            for need in measure.needs:
                self._require(need, id, name)
            if name == TO_SOLVE and not trials.goal(self._configurations[id].spec):
                raise Refused(f"{name} needs solved.level, since this problem has no usual one")
            budget = self._configurations[id].spec["problems"]
            start, stop = options.get("during", (0, options.get("at", budget)))
            if not start < stop <= budget:
                key = "during" if "during" in options else "at"
                raise Refused(f"{key}: must lie within the {budget:,} problems that are run")
        return Quantity(name, measure, options, ids)

    def _curves(self, ids: Iterable[str]) -> list[str]:
        """The built-in curves, and those of the user's own measure, which one problem shows."""
        specs = (self._configurations[id].spec for id in ids)
        own = {
            repr(code): spec for spec in specs if (code := spec["parameters"].get("own_measure"))
        }
        learners = (trials.learner(spec, 0).train(1) for spec in own.values())
        return [*COLUMNS, *(name for learner in learners for name in learner.summary())]

    def _require(self, need: declare.Need, id: str, what: str) -> None:
        spec = self._configurations[id].spec
        if not need.holds(trials.environment(spec), trials.parameters(spec)):
            raise Refused(f"{what} needs {need.what}")

    def _one(self, selection: object) -> str:
        first, *others = ids = self._select(selection)
        if others:
            settings = [self._configurations[id].settings for id in ids]
            keys = [key for key in settings[0] if len({s.get(key) for s in settings}) > 1]
            hint = f"; they differ in {', '.join(keys[:3])}" if keys else ""
            raise Refused(f"of: {selection!r} picks {len(ids)} configurations, not one{hint}")
        return first

    def _select(self, selection: object) -> list[str]:
        """A variant's name, overrides that narrow it down, or both."""
        words = overrides.split(selection, "of")
        ids = list(self._configurations)
        if words and "=" not in words[0]:
            declare.refuse_unknown(words[:1], self._all_variants, "variant")
            if (variant := words.pop(0)) not in self._variants:
                raise _NotRun
            ids = self._variants[variant]
        for key, axis in overrides.parse(words, lambda key: []).items():
            wanted = axis if isinstance(axis, tuple) else ()
            ids = [id for id in ids if self._configurations[id].settings.get(key, ()) in wanted]
        if not ids:
            raise Refused(f"of: no configuration has {selection}")
        return ids


def _checked(entry: object, known: set[str], required: tuple[str, ...] = ()) -> dict[str, Any]:
    if not isinstance(entry, dict):
        raise Refused(f"must be keys with their values, not {entry!r}")
    declare.refuse_unknown(map(str, entry), sorted(known), "key")
    for key in (key for key in required if key not in entry):
        raise Refused(f"needs `{key}`")
    values = dict(entry)
    for key, value in entry.items():
        if key in _PAIRS:
            is_pair = isinstance(value, list) and [type(item) for item in value] == [int, int]
            if not is_pair or min(value) < 0:
                raise Refused(f"{key}: must be two whole numbers, such as [0, 100], not {value!r}")
            values[key] = tuple(value)
        elif declared := declare.declarations(_Values).get(key):
            values[key] = declared.checked(str(value) if key == "published" else value)
    return values


def _bounds(values: dict[str, Any]) -> tuple[float, float]:
    given = values.keys() & _TOLERANCE
    if "about" in given and given <= {"about", "within"}:
        margin = abs(values["about"]) * values.get("within", ABOUT)
        return values["about"] - margin, values["about"] + margin
    if not given or not given <= {"at_least", "at_most"}:
        raise Refused(
            "needs one tolerance: `about` (perhaps with `within`), or `at_least`, `at_most`"
        )
    least, most = values.get("at_least", -math.inf), values.get("at_most", math.inf)
    if least > most:
        raise Refused("at_least: is above at_most")
    return least, most
