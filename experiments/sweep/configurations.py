"""Turns one point of a grid, a value for each key, into the configuration that trials run."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import xcs
from experiments import settings, trials
from experiments.errors import Refused
from experiments.sweep import goals
from experiments.sweep.composition import interpolated, refers
from tracking import Configuration
from tracking.sweep import as_typed
from xcs import environments, presets, user_code
from xcs.budgets import UNITS, Budget
from xcs.environments import switching
from xcs.settings import declare
from xcs.user_code import Code, observing
from xcs.user_code.effective_source import effective_source


class Resolved(NamedTuple):
    configuration: Configuration
    # Why each of the given keys that has no effect here has none.
    unused: dict[str, str]


class _Problem(NamedTuple):
    env: xcs.Environment
    data: dict[str, Any]
    hash: str
    # A hash of what was read from the user's file, if there is one.
    content: list[str]
    settings: dict[str, Any]
    unused: dict[str, str]
    read: observing.Files


class Resolver:
    """Builds each environment once, since one may hold a whole data set."""

    def __init__(self) -> None:
        self._problems: dict[str, _Problem] = {}
        self._changed: dict[str, None] = {}

    def notes(self) -> list[str]:
        """What was read from files, and which mechanisms the environments changed, once each."""
        notes = (note for problem in self._problems.values() for note in problem.env.notes())
        return list(dict.fromkeys([*notes, *self._changed]))

    def resolve(self, values: Mapping[str, Any]) -> Resolved:
        references = {k: v for k, v in values.items() if refers(v) and not settings.is_shared(k)}
        if references:
            # An interpolation may name a default, which only resolving the rest tells.
            plain = {key: value for key, value in values.items() if key not in references}
            known = plain | self._defaults(plain)
            _refuse_other_unit(references, known)
            values = plain | interpolated(references, known)

        overrides = settings.section(values, "algorithm")
        preset = str(overrides.pop("preset"))
        if own := settings.section(overrides, "own"):
            overrides = {k: v for k, v in overrides.items() if "." not in k} | {"own": own}
        with settings.within("algorithm"):
            algorithm = presets.Algorithm(preset, overrides)
        problem = self._problem(values, algorithm.computes)
        env = problem.env
        env_defaults = _env_defaults(values)
        with settings.within("algorithm"), observing.Observer() as observer:
            parameters = algorithm.parameters(env, env_defaults == "size")
            if own_code := parameters.own_code(env):
                from xcs.own_operators import compiling

                compiling.check(own_code)
        budget = _budget(values, parameters, env)

        identity = parameters.identity(env)
        unused = parameters.unused(env)
        shown = {key: values[key] for key in ("variant", "algorithm", "env") if values.get(key)}
        shown |= budget.as_dict() | {"env_defaults": env_defaults} | problem.settings
        shown |= _as_keys(parameters.in_use(env))
        spec = {"environment": problem.data, "parameters": identity} | budget.as_dict()
        if bases := _bases(values):
            spec["bases"] = bases
        read = sorted(problem.read | observer.files)
        codes = list(user_code.within(spec))
        # Code that goes by its own place reads other files once it is copied elsewhere.
        places = [code.folder for code in codes if "__file__" in effective_source(code)]
        if outside := [*(content for _, content in read), *places]:
            spec["read"] = trials.fingerprint(outside)
        if files := [*problem.content, *map(effective_source, codes), *outside]:
            shown["inputs"] = trials.fingerprint(files)[:8]
        taken = {k: v for k, v in algorithm.mechanisms_from(env).items() if k not in unused}
        if taken and env_defaults == "all":
            spec["from_environment"] = taken
            self._changed[trials.changed_mechanisms(values["algorithm"], env.name, taken)] = None
        if values["algorithm"] == "xcs" and (better := env.defaults().better):
            self._changed[f"xcs seldom learns tasks like {env.name}; try algorithm={better}"] = None
        with settings.within("solved"):
            solved = goals.resolve(settings.section(values, "solved"), env, parameters)
        id = trials.configuration_id(problem.hash, identity, budget, solved.identity)
        if outside:
            id = trials.fingerprint([id, outside])
        return Resolved(
            Configuration(id, shown | solved.settings, spec | solved.spec, read),
            problem.unused
            | solved.unused
            | {f"algorithm.{k}": why for k, why in unused.items() if f"algorithm.{k}" in values},
        )

    def _defaults(self, values: Mapping[str, Any]) -> dict[str, Any]:
        given = settings.section(values, "algorithm")
        deciding = ("credit", "prediction", *declare.declarations(presets.Filling))
        with settings.within("algorithm"):
            algorithm = presets.Algorithm(
                given["preset"], {k: given[k] for k in deciding if k in given}
            )
            problem = self._problem(values, algorithm.computes)
            preset = algorithm.parameters(problem.env, _env_defaults(values) == "size")
        defaults = _as_keys(vars(preset)) | problem.settings
        missing = {key: value for key, value in defaults.items() if key not in values}
        return missing | _budget(values, preset, problem.env).as_dict()

    def _problem(self, values: Mapping[str, Any], computes: bool) -> _Problem:
        given = settings.section(values, "env")
        key = repr((given, computes))
        if key not in self._problems:
            with settings.within("env"):
                self._problems[key] = _build(str(given.pop("name")), given, computes)
        return self._problems[key]


_KEYS = {name: f"algorithm.{name}" for name in declare.declarations(xcs.Parameters)}


def _as_keys(parameters: Mapping[str, Any]) -> dict[str, Any]:
    own = {settings.OWN + name: value for name, value in parameters.get("own", {}).items()}
    return {_KEYS[name]: value for name, value in parameters.items() if name != "own"} | own


def _budget(values: Mapping[str, Any], parameters: xcs.Parameters, env: xcs.Environment) -> Budget:
    """Where each problem is one step, the two units give the same trial."""
    with settings.within(""):
        given = Budget.among({k: settings.declared()[k].checked(values.get(k)) for k in UNITS})
    budget = given or presets.budget(parameters, env)
    budget = budget if env.multi_step else Budget(budget.size)
    if (switch := switching.switch_of(env)) and budget.unit == "steps":
        raise Refused("steps: env.switch_at counts problems, so give the budget in problems too")
    if switch and budget.size <= switch.at:
        raise Refused(f"problems: trials of {budget.size:,} end before the switch at {switch.at:,}")
    return budget


def _refuse_other_unit(references: Mapping[str, str], known: Mapping[str, Any]) -> None:
    """The unit that a budget isn't in is null, which many a parameter would take for "never"."""
    for unit in (unit for unit in UNITS if known.get(unit) is None and unit not in references):
        for key in (key for key, text in references.items() if f"${{{unit}}}" in text):
            raise Refused(f"{key}: this budget isn't in {unit}, so ${{{unit}}} needs {unit}=N")


def _bases(values: Mapping[str, Any]) -> dict[str, str]:
    """The preset and the built-in environment from which a user's YAML files start."""
    bases = {group: values[f"{group}.{settings.BASES[group]}"] for group in ("algorithm", "env")}
    return {k: v for k, v in bases.items() if v != values.get(k) and not environments.names_file(v)}


def _env_defaults(values: Mapping[str, Any]) -> str:
    with settings.within(""):
        return settings.RunSettings(env_defaults=values.get("env_defaults", "all")).env_defaults


def _build(name: str, given: dict[str, Any], computes: bool) -> _Problem:
    with observing.Observer() as observer:
        cls = environments.entry(name).cls
        declared = declare.declarations(cls)
        strangers = [key for key in given if key not in declared]
        try:
            env = xcs.environment(name, **{key: given[key] for key in given if key in declared})
            env = env.encoded(as_numbers=computes)
        except xcs.SettingError:
            for key in strangers:  # A mistyped key may be the cause.
                settings.require_known(f"env.{key}")
            raise
    unused = {
        key: f"is no option of {name}{declare.suggestion(key, declared) if cls.definition else ''}"
        for key in strangers
    }
    unused |= {key: why for key, one in declared.items() if (why := one.unmet(env))}
    identity = env.identity()
    read = {key: value for key, value in identity.items() if key not in declared}
    has_file = ("path" in given and "path" in declared) or '"path"' in str(given.get("switch_to"))
    return _Problem(
        env,
        env.to_dict(),
        trials.fingerprint(identity),
        [trials.fingerprint(read)] if has_file else [],
        {f"env.{key}": _shown(getattr(env, key)) for key in declared if key not in unused},
        {f"env.{key}": why for key, why in unused.items() if key in given},
        observer.files,
    )


def _shown(value: Any) -> Any:
    if isinstance(value, tuple):
        return as_typed(value)
    return str(value) if isinstance(value, Code) else value
