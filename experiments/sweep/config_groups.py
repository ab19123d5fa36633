"""The options of each configuration group. Listing them needs no Hydra."""

from pathlib import Path

from experiments import settings
from xcs.environments import CATALOGUE
from xcs.installation.files import CONF


def options(key: str, config_dir: Path | None = None) -> list[str]:
    """The names that a key can take: a group's options, or a setting's choices."""
    if key not in settings.GROUPS:
        declaration = settings.declared().get(key)
        return list(declaration.choices) if declaration else []
    folders = [root / key for root in (CONF, config_dir) if root]
    names = {
        path.relative_to(folder).with_suffix("").as_posix()
        for folder in folders
        for path in folder.rglob("*.yaml")
    }
    names.update(CATALOGUE if key == "env" else ())
    # Shorter numbers first: mux6, mux11, mux135.
    return sorted(names, key=lambda name: (name.rstrip("0123456789"), len(name), name))
