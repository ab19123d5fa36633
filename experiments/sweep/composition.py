"""Merges the YAML files with Hydra. That is slow, so overrides of values are applied afterwards."""

import contextlib
import dataclasses
import re
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import hydra
import yaml
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException, MissingConfigException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from experiments import settings
from experiments.errors import Refused
from experiments.sweep import limits
from experiments.sweep.config_groups import options
from experiments.text import listed
from tracking import addresses
from xcs import environment, environments, presets
from xcs.installation.files import CONF
from xcs.settings import declare

_ROOT, _FILE = "xcslab_root", "xcslab_file"
# Hydra's output folders. They have no effect here, so a file that sets one is told so.
_MODES = ("run", "sweep")


@dataclasses.dataclass(frozen=True)
class Composed:
    """What the files say, by the keys of overrides. A group's key holds its chosen option."""

    values: dict[str, Any]
    overlay: dict[str, Any]


# What was made of the packaged files alone. A user's own may be edited between two sweeps.
_of_packaged: dict[frozenset[tuple[str, str]], Composed] = {}


class Library:
    """The packaged configuration files, behind those of a user's `--config-dir`."""

    def __init__(self, config_dir: str | Path | None = None) -> None:
        self._own = None if config_dir is None else Path(config_dir).expanduser().absolute()
        if self._own and not self._own.is_dir():
            raise Refused(f"--config-dir: {config_dir} is no folder")
        self._of_user: dict[frozenset[tuple[str, str]], Composed] = {}

    def options(self, group: str) -> list[str]:
        return options(group, self._own)

    def compose(self, choices: Mapping[str, Any]) -> Composed:
        """The files' values, with these options chosen for their groups."""
        if environments.names_file(name := choices.get("env")):  # It needs no YAML.
            composed = self.compose({**choices, "env": "maze"})
            return Composed(composed.values | {"env": name, "env.name": name}, composed.overlay)
        file = _algorithm_file(choices)
        for group, option in _named(choices).items():
            if not isinstance(option, str) or not re.fullmatch(r"\w[\w .+/-]*", option):
                raise self._unknown(group, option)
        key, known = (
            frozenset(choices.items()),
            self._of_user if self._own or file else _of_packaged,
        )
        if key not in known:
            known[key] = self._as_preset(_read(self._compose(choices), file))
        return known[key]

    def _as_preset(self, composed: Composed) -> Composed:
        """A packaged algorithm goes by its name, so that its values don't count as the user's."""
        name = composed.values["algorithm"]
        if name not in presets.PRESETS or (
            self._own and (self._own / f"algorithm/{name}.yaml").exists()
        ):
            return composed
        own = [(f"algorithm.{key}", value) for key, value in presets.read(name).written.items()]
        values = {k: v for k, v in composed.values.items() if (k, v) not in own}
        return Composed({"algorithm.preset": name} | values, composed.overlay)

    def _compose(self, choices: Mapping[str, str], sized: tuple[str, ...] = ()) -> dict[str, Any]:
        # The user's folder comes first, so that their file wins over a packaged one of its name.
        root = yaml.safe_load((CONF / "config.yaml").read_text("utf-8"))
        root["hydra"] = {"searchpath": [f"file://{CONF}"]}
        root["hydra"] |= {mode: {"dir": _ROOT} for mode in _MODES}
        overrides = [f"{group}='{option}'" for group, option in _named(choices).items()]
        try:
            with (
                warnings.catch_warnings(action="ignore"),  # of `_self_`, whose default suits us
                _own_hydra(root, [*environments.CATALOGUE, *sized]),
                limits.checking() as read,
                hydra.initialize_config_dir(str(self._own or CONF), version_base="1.3"),
            ):
                if file := _algorithm_file(choices):
                    with Path(file).expanduser().open(encoding="utf-8") as stream:
                        ConfigStore.instance().store(_FILE, OmegaConf.load(stream), "algorithm")
                config = hydra.compose(_ROOT, overrides, return_hydra_config=True)
            # An experiment is an overlay even if Hydra sees no `# @package _global_` in it,
            # as it doesn't behind a byte-order mark.
            tree: Any = OmegaConf.to_container(config)
            if overlay := tree.pop("experiment", None):
                tree = OmegaConf.to_container(OmegaConf.merge(tree, overlay))
            return dict(tree)
        except MissingConfigException as error:
            group, _, option = str(error.missing_cfg_file).partition("/")
            if group != "env":
                raise self._unknown(group, option) from None
            self._check_sized_environment(option)
            return self._compose(choices, (*sized, option))
        except Refused:
            raise
        except (
            HydraException,
            OmegaConfBaseException,
            yaml.YAMLError,
            OSError,
            ValueError,
        ) as error:
            chosen = " ".join(f"{group}={option}" for group, option in choices.items())
            reason = " ".join(str(error.__cause__ or error).split())
            raise Refused(f"can't compose {chosen or 'the configuration'}: {reason}") from None
        except RecursionError:
            files = listed([str(file) for file, includes in read.items() if includes])
            raise Refused(f"{files}: a file names itself in its `defaults`") from None

    def _check_sized_environment(self, name: str) -> None:
        """Names such as `parity5` aren't in the catalogue."""
        try:
            environment(name)
        except declare.SettingError as error:
            if error.key == "env":
                raise self._unknown("env", name) from None
            raise Refused(f"env: {error.problem}") from None

    def _unknown(self, group: str, option: object) -> Refused:
        if self._own and (self._own / group / f"{option}.yml").exists():
            return Refused(f"{group}: Hydra reads only .yaml files, so rename {option}.yml")
        if group == "env" and environments.is_gymnasium_id(option):
            advice = f"write env=gymnasium env.id={option}"
            return Refused(f"env: {option!r} is an id for Gymnasium, so {advice}")
        hint = declare.suggestion(str(option), self.options(group), cutoff=0)
        return Refused(f"{group}: there is no {option!r}{hint}")


def _algorithm_file(choices: Mapping[str, Any]) -> str | None:
    """The path of the algorithm's file, if that is given in place of its name."""
    option = choices.get("algorithm")
    return (
        option if isinstance(option, str) and option.lower().endswith((".yaml", ".yml")) else None
    )


def _named(choices: Mapping[str, Any]) -> Mapping[str, Any]:
    """The options as Hydra knows them."""
    return {**choices, "algorithm": _FILE} if _algorithm_file(choices) else choices


@contextlib.contextmanager
def _own_hydra(root: dict[str, Any], envs: list[str]) -> Iterator[None]:
    """A Hydra that knows our root and our environments. The calling program gets its own back."""
    store = ConfigStore.instance()
    theirs = store.repo, GlobalHydra.instance().hydra
    store.repo = store.repo | {"env": {}, "algorithm": {}}
    try:
        GlobalHydra.instance().clear()
        store.store(_ROOT, root)
        for name in envs:
            store.store(name, {"name": name}, group="env")
        yield
    finally:
        store.repo, GlobalHydra.instance().hydra = theirs


def _read(tree: dict[str, Any], algorithm_file: str | None) -> Composed:
    own = tree.pop("hydra")
    overlay = {key: tree.pop(key) for key in settings.OVERLAY}
    overlay["hydra.sweeper.params"] = own["sweeper"]["params"] or {}
    values = {group: own["runtime"]["choices"].get(group) for group in settings.GROUPS}
    values["algorithm"] = algorithm_file or values["algorithm"]
    for group, base in settings.BASES.items():
        part = tree.pop(group, None)
        if not isinstance(part, dict):
            raise Refused(f"{group}: an experiment chooses it with `sweep: {group}={part}`")
        if base not in part:
            file = (group == "algorithm" and algorithm_file) or f"{values[group]}.yaml"
            raise Refused(f"{group}: {file} must say which `{base}:` it builds on")
        values[f"{group}.{base}"] = part.pop(base)
        tree |= {f"{group}.{name}": value for name, value in part.items()}
    for group in ("solved", "algorithm.own"):
        if isinstance(tree.get(group), dict):
            tree |= {f"{group}.{name}": value for name, value in tree.pop(group).items()}
    for key in [*tree, *(f"hydra.{mode}.dir" for mode in _MODES if own[mode]["dir"] != _ROOT)]:
        settings.check_key(str(key), " (in a configuration file)")
    return Composed(values | tree, overlay)


def nested(values: Mapping[str, Any]) -> dict[str, Any]:
    """Flat values as the tree that the files have. A group's option becomes its `name`."""
    tree: dict[str, Any] = {}
    for key, value in values.items():
        group, dot, name = key.partition(".")
        if key.startswith(settings.OWN):
            tree.setdefault(group, {}).setdefault("own", {})[key.removeprefix(settings.OWN)] = value
        elif dot:
            tree.setdefault(group, {})[name] = value
        elif key in settings.BASES:
            tree.setdefault(key, {}).setdefault("name", value)
        else:
            tree[key] = value
    return tree


def refers(value: object) -> bool:
    """Whether a value holds an interpolation, such as `${problems}`."""
    return isinstance(value, str) and "${" in value


def interpolated(references: Mapping[str, Any], known: Mapping[str, Any]) -> dict[str, Any]:
    """The values that interpolations stand for."""
    limits.check_references(references)
    found = {}
    try:
        known = {key: value for key, value in known.items() if not isinstance(value, range)}
        config = OmegaConf.create(nested({**known, **references}))
        for key in references:
            found[key] = OmegaConf.select(config, key)
    except OmegaConfBaseException as error:
        key = next(key for key in references if key not in found)
        if key in addresses.KEYS:  # The error may quote a password.
            raise Refused(
                f"{key}: can't resolve its ${{...}}; in a password, write %24 for $"
            ) from None
        raise Refused(f"{key}: {str(error).splitlines()[0]}") from None
    return found
