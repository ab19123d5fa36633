"""The packaged YAML files, read without Hydra."""

from pathlib import Path
from typing import Any

import yaml

# Not `import conf`, which a `conf.py` beside a user's script would answer.
CONF = Path(__file__).parents[2] / "conf"


def parsed(text: str) -> dict[str, Any]:
    return dict(yaml.load(text, yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader))
