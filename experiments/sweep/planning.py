"""Gathers a grid's points into a sweep. Those that differ only in unused settings run once."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import yaml

from experiments import settings
from experiments.errors import Refused
from experiments.settings import ExecutorSettings, RunSettings, TrackingSettings
from experiments.sweep import grid, shards
from experiments.sweep.composition import interpolated, nested, refers
from experiments.sweep.configurations import Resolver
from experiments.sweep.overrides import Axis
from experiments.trials import Plan
from tracking import Configuration, addresses
from xcs.settings import declare

T = TypeVar("T")


@dataclasses.dataclass(frozen=True)
class Sweep:
    """What one `xcslab run` is to do."""

    plan: Plan
    output: Path
    executor: ExecutorSettings
    # The arguments of the MLflow mirror, or None without one.
    tracking: dict[str, Any] | None
    # The configurations' ids under each of the experiment's variants.
    variants: dict[str, list[str]]
    # The keys that the user or the experiment set.
    named: list[str]
    # The resolved configuration, with a list wherever the configurations differ.
    config: dict[str, Any]
    notes: list[str]

    def as_yaml(self, part: str | None = None) -> str:
        """One document for each configuration, with the values that have an effect on it."""
        shared = {key: value for key, value in self.config.items() if settings.is_shared(key)}
        documents = [
            nested(configuration.settings)
            | {"seeds": grid.written(seeds) if isinstance(seeds, range) else list(seeds)}
            | shared
            for configuration, seeds in self.plan
        ]
        if part is not None:
            if documents and part not in documents[0]:
                hint = declare.suggestion(part, documents[0], cutoff=0)
                raise Refused(f"--package: there is no {part!r}{hint}")
            documents = [{part: document.get(part)} for document in documents]
        return yaml.safe_dump_all(documents, sort_keys=False, allow_unicode=True)


class Planner:
    """The distinct configurations of the points so far, and what they made no use of."""

    def __init__(self) -> None:
        self.unused: dict[str, str] = {}
        self._resolver = Resolver()
        self._plan: dict[str, tuple[Configuration, Sequence[int]]] = {}
        self._variants: dict[str, dict[str, None]] = {}
        self._named: dict[str, None] = {}
        self._twins: dict[str, None] = {}
        self._used: set[str] = set()
        self._first: dict[str, Any] = {}
        self._points = self._trials = 0

    def add(self, values: dict[str, Any], point: grid.Point) -> None:
        self._first = self._first or values
        for key in sorted(filter(settings.is_shared, values.keys() | self._first.keys())):
            if repr(values.get(key)) != repr(self._first.get(key)):
                raise Refused(f"{key}: takes one value for the whole run, and can't be swept")
        configuration, unused = self._resolver.resolve(values)
        self._points += 1
        self.unused = unused | self.unused
        self._used.update(configuration.settings.keys() - unused.keys())
        for key in ("variant", *point, *(key for key in values if "." in key)):
            if key in configuration.settings:
                self._named[key] = None
        if values["variant"]:
            self._variants.setdefault(values["variant"], {})[configuration.id] = None

        seeds = grid.seeds(values["seeds"])
        name = _name(configuration)
        configuration, earlier = self._plan.get(configuration.id, (configuration, ()))
        if name != (first := _name(configuration)):
            env = configuration.settings["env"]
            self._twins[f"{name} is the same as {first} on {env}, so only {first} runs"] = None
        if earlier and earlier != seeds:
            seeds = tuple(dict.fromkeys([*earlier, *seeds]))
        self._plan[configuration.id] = configuration, seeds
        self._trials += len(seeds) - len(earlier)
        if self._trials > settings.MOST_TRIALS:
            raise Refused(f"seeds: the sweep has over {settings.MOST_TRIALS:,} trials, the limit")

    def sweep(self, given: Mapping[str, Axis], notes: Any) -> Sweep:
        plan = list(self._plan.values())
        values = self._first | self._shared(plan[0][0])
        executor = self._build(ExecutorSettings, "executor", values, given)
        tracking = self._build(TrackingSettings, "tracking", values, given)
        with settings.within(""):
            run = RunSettings(output=values.get("output"), shard=_text(values.get("shard")))
        if run.output == "":
            raise Refused("output: is empty")
        shard = None if run.shard is None else shards.Shard.parse(run.shard)
        usual = f"results/{values['experiment'] or values['env'].rpartition(':')[2]}"
        output = run.output or (f"{usual}-{shard.name}" if shard else usual)

        remarks = [*self._resolver.notes(), *self._twins]
        for key, why in self.unused.items():
            if key in self._used:
                continue
            if not why.endswith("?"):
                settings.require_known(key)
            if key in given:
                outcome = "" if why.endswith("?") else ", so it would change nothing in this run"
                raise Refused(f"{key}: {why}{outcome}")
            remarks.append(f"{key} {why}, so it changes nothing in this run")
        if self._points > len(plan):
            remarks.append(
                f"{self._points:,} combinations of values give {len(plan):,} to run, since some "
                "are the same but for settings that have no effect"
            )

        # Many jobs at once, on a shared disk, would be too much for the user's SQLite store.
        if shard and tracking.kind == "mlflow" and not settings.names_store(tracking.uri):
            tracking = TrackingSettings(kind="none")
            remarks.append("a shard is copied to MLflow only if you name a store")

        config = nested(_merged(plan)) | {"experiment": values["experiment"], "output": output}
        config |= {"executor": vars(executor), "tracking": addresses.public_record(vars(tracking))}
        config |= {"shard": run.shard} if shard else {}
        mirror = {key: value for key, value in vars(tracking).items() if key != "kind"}
        return Sweep(
            plan=shards.shares(plan, shard.among)[shard.number] if shard else plan,
            output=Path(output).expanduser(),
            executor=executor,
            tracking=mirror if tracking.kind == "mlflow" else None,
            variants={name: list(ids) for name, ids in self._variants.items()},
            named=list(self._named),
            config=config | ({"notes": notes} if notes else {}),
            notes=remarks,
        )

    def _shared(self, first: Configuration) -> dict[str, Any]:
        references = {k: v for k, v in self._first.items() if settings.is_shared(k) and refers(v)}
        return interpolated(references, self._first | dict(first.settings)) if references else {}

    def _build(
        self, cls: type[T], group: str, values: Mapping[str, Any], given: Mapping[str, Axis]
    ) -> T:
        owner: type = cls
        with settings.within(group):
            built = cls(**settings.section(values, group))
        for name, declaration in declare.declarations(owner).items():
            key = f"{group}.{name}"
            is_set = key in given or getattr(built, name) != declaration.default
            if is_set and (why := declaration.unmet(built)):
                self.unused[key] = why
        return built


def _text(value: object) -> str | None:
    return None if value is None else str(value)


def _name(configuration: Configuration) -> str:
    return str(configuration.settings.get("variant") or configuration.settings["algorithm"])


def _merged(plan: Plan) -> dict[str, Any]:
    distinct: dict[str, dict[Any, None]] = {}
    for configuration, _ in plan:
        for key, value in configuration.settings.items():
            distinct.setdefault(key, {})[value] = None
    distinct["seeds"] = dict.fromkeys(map(grid.written, dict.fromkeys(s for _, s in plan)))
    return {key: next(iter(one)) if len(one) == 1 else list(one) for key, one in distinct.items()}
