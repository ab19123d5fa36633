"""A paper as the `notes` of its experiment state it, checked against the sweep before that runs."""

import contextlib
import dataclasses
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

from experiments import trials
from experiments.errors import Refused
from experiments.replication import looks, measures, populations  # noqa: F401 (it adds its measures)
from experiments.replication.selecting import NotRun, Selector
from experiments.settings import MOST_SEEDS
from experiments.sweep.planning import Sweep
from tracking import Configuration
from xcs.kernel.trial.curves import COLUMNS
from xcs.measures import TIMES_TO_SOLVE
from xcs.settings import declare
from xcs.settings.declare import SettingError, setting

ABOUT = 0.25
_MOST = 10**12


@dataclasses.dataclass
class _Values:
    """Every key that takes a single value, in the notes, a claim, a figure or an open point."""

    title: str = setting("", "")
    text: str = setting("", "")
    claim: str = setting("", "")
    caption: str = setting("", "")
    point: str = setting("", "")
    published: str = setting("", "")
    most_seeds: int = setting(1, "", low=1, high=MOST_SEEDS)
    reading_seeds: int = setting(1, "", low=1, high=MOST_SEEDS)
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
# What the notes can say for all claims.
_USUAL = ("settings", "most_seeds", "reading_seeds")
_CLAIM = {"claim", "published", "statistic", "over", *_USUAL, *_TOLERANCE, *_QUANTITY}
_NOTES = {"title", "text", "shared", "claims", "own_experiments", "figures", "open_points", *_USUAL}


@dataclasses.dataclass(frozen=True)
class Quantity:
    """A measure with its options, and the configurations of a variant that it is taken of."""

    name: str
    gauge: measures.Gauge
    options: Mapping[str, Any]
    configurations: list[Configuration]
    variant: str | None = None

    @property
    def key(self) -> str:
        """The same for quantities that measure the same."""
        ids = [one.id for one in self.configurations]
        return repr((self.name, sorted(self.options.items()), ids))

    def check(self) -> None:
        """Refuse what its configurations can't give."""
        for one in self.configurations:
            for need in self.gauge.needs:
                _require(need, one, self.name)
            if self.name in TIMES_TO_SOLVE:
                _require_time(one, self.name)
            budget, unit = trials.budget(one.spec)
            moments = sorted(self.options.keys() & {"at", "during"})
            if unit == "steps" and (moments or self.gauge.counts_problems):
                what = moments[0] if moments else self.name
                raise Refused(f"{what} counts problems, not steps, so the trials need problems=N")
            start, stop = self.options.get("during", (0, self.options.get("at", budget)))
            if not start < stop <= budget:
                key = "during" if "during" in self.options else "at"
                raise Refused(f"{key}: must lie within the {budget:,} problems that are run")


@dataclasses.dataclass(frozen=True)
class Claim:
    """A quantity, or its ratio to another, that the paper puts between two bounds.

    As it is read, it has the seeds of its first look: those that all its configurations have.
    """

    text: str
    published: str
    settings: str
    statistic: measures.Statistic
    quantity: Quantity
    over: Quantity | None
    least: float
    most: float
    seeds: tuple[int, ...]
    most_seeds: int
    reading_seeds: int

    @property
    def sides(self) -> list[Quantity]:
        return [self.quantity, self.over] if self.over else [self.quantity]

    @property
    def configurations(self) -> list[Configuration]:
        return [one for side in self.sides for one in side.configurations]

    @property
    def ids(self) -> list[str]:
        return [one.id for one in self.configurations]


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


@contextlib.contextmanager
def within(place: str) -> Iterator[None]:
    """Say where in the paper a fault is."""
    try:
        yield
    except (Refused, SettingError) as error:
        raise Refused(f"{place}: {error}") from None


def read(sweep: Sweep, selector: Selector, imposed: Mapping[str, Any] | None = None) -> Paper:
    """The claims and figures of a sweep. What is `imposed` replaces those keys of every claim."""
    name = sweep.config["experiment"]
    with within(f"{name}: notes"):
        notes = checked(sweep.config.get("notes", {}), _NOTES)
        if not notes.get("claims"):
            raise Refused("has no `claims`; docs/how-to/own-paper.md says how to write them")
    usual = {key: notes[key] for key in _USUAL if key in notes}
    reader = _Reader(sweep, selector, usual, imposed or {})
    parsers = {"claims": reader.claim, "own_experiments": reader.claim, "figures": reader.figure}
    parts: dict[str, list[Any]] = {key: [] for key in parsers}
    for key, parse in parsers.items():
        if not isinstance(entries := notes.get(key, []), list):
            raise Refused(f"{name}: notes: {key}: must be a list")
        for number, entry in enumerate(entries, 1):
            with within(f"{name}: {key[:-1]} {number}"), contextlib.suppress(NotRun):
                parts[key].append(parse(entry))
    if not (parts["claims"] or parts["own_experiments"]):
        raise Refused(f"variant: no claim of {name} can be judged from these alone")
    left_out = len(notes["claims"]) - len(parts["claims"])
    return Paper(notes.get("title", name), notes.get("text", ""), **parts, left_out=left_out)


class _Reader:
    def __init__(
        self, sweep: Sweep, selector: Selector, usual: dict[str, Any], imposed: Mapping[str, Any]
    ) -> None:
        self._select, self._usual, self._imposed = selector, usual, imposed
        self._seeds = {each.id: set(seeds) for each, seeds in sweep.plan}

    def claim(self, entry: object) -> Claim:
        values = {**self._usual, **checked(entry, _CLAIM, ("claim", "measure")), **self._imposed}
        least, most = _bounds(values)
        own = {key: value for key, value in values.items() if key in _QUANTITY}
        quantity, over = self._quantity(own), None
        if "over" in values:
            with within("over"):
                other = values["over"]
                other = checked({"measure": other} if type(other) is str else other, _QUANTITY)
                same = other.get("measure", own["measure"]) == own["measure"]
                over = self._quantity((own if same else {"of": own.get("of", "")}) | other)
        every = (one for side in (quantity, over) if side for one in side.configurations)
        if not (seeds := sorted(set.intersection(*(self._seeds[one.id] for one in every)))):
            raise Refused("a claim is measured seed by seed, and its configurations share no seed")
        return Claim(
            values["claim"],
            values.get("published", f"about {values['about']:,g}" if "about" in values else ""),
            values.get("settings", "published"),
            values.get("statistic", quantity.gauge.statistic),
            quantity,
            over,
            least,
            most,
            tuple(seeds),
            values.get("most_seeds", looks.USUAL_MOST),
            values.get("reading_seeds") or len(seeds),
        )

    def figure(self, entry: object) -> Figure:
        values = checked(entry, {"caption", "of", "show", "curves"}, required=("caption",))
        show, curves = values.get("show", "curves"), values.get("curves", ["performance"])
        if "curves" in values and show != "curves":
            raise Refused(f"curves: has no effect with show: {show}")
        if not isinstance(curves, list) or not curves:
            raise Refused("curves: must be a list, such as [performance, macroclassifiers]")
        if isinstance(of := values.get("of", ""), dict) and of:
            shown = [(self._select.one(one).configurations[0], str(k)) for k, one in of.items()]
        else:
            shown = [(one, "") for one in self._select.some(of).configurations]
        lines = {one.id: label for one, label in shown}
        declare.refuse_unknown(map(str, curves), _curves(one for one, _ in shown), "curve")
        if show != "curves" and len(lines) > 1:
            raise Refused(f"of: show: {show} takes one configuration, not {len(lines)}")
        if show in ("predictions", "policy"):
            _require(measures.MAZE, shown[0][0], f"show: {show}")
        return Figure(values["caption"], show, curves, lines)

    def _quantity(self, values: dict[str, Any]) -> Quantity:
        name, of = values["measure"], values.get("of", "")
        curves = _curves(self._select.some(of).configurations)
        declare.refuse_unknown([name], [*measures.MEASURES, *curves], "measure")
        gauge = measures.MEASURES.get(name) or measures.of_curve(name)
        options = {key: value for key, value in values.items() if key in _OPTIONS}
        for key in options.keys() - gauge.options.keys():
            raise Refused(f"{key}: is no option of {name}")
        for key in (key for key, must in gauge.options.items() if must and key not in options):
            raise Refused(f"{name} needs `{key}`")
        if "at" in options and "during" in options:
            raise Refused("takes `at` or `during`, not both")
        if "curve" in options:
            declare.refuse_unknown([options["curve"]], curves, "curve")
        picked = self._select.some(of) if gauge.reads == "groups" else self._select.one(of)
        quantity = Quantity(name, gauge, options, picked.configurations, picked.variant)
        quantity.check()
        return quantity


def _curves(configurations: Iterable[Configuration]) -> list[str]:
    """The built-in curves, and those of the user's own measure, which one problem shows."""
    specs = (one.spec for one in configurations)
    own = {repr(code): spec for spec in specs if (code := spec["parameters"].get("own_measure"))}
    learners = (trials.learner(spec, 0).train(1) for spec in own.values())
    return [*COLUMNS, *(name for learner in learners for name in learner.summary())]


def _require(need: declare.Need, configuration: Configuration, what: str) -> None:
    spec = configuration.spec
    if not need.holds(trials.environment(spec), trials.parameters(spec)):
        raise Refused(f"{what} needs {need.what}")


def _require_time(configuration: Configuration, name: str) -> None:
    if not trials.goal(configuration.spec):
        raise Refused(f"{name} needs solved.level, since this problem has no usual one")
    if name not in (times := trials.horizons(configuration.spec)):
        raise Refused(f"these trials have no {name}, but {' and '.join(times)}")


def checked(entry: object, known: set[str], required: tuple[str, ...] = ()) -> dict[str, Any]:
    """A part of the notes, with only these keys and with values of the right kinds."""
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
