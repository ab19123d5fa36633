"""All extensions, in the order in which a seam calls them."""

from xcs.kernel import seams
from xcs.kernel.agent import Agent
from xcs.kernel.extensions.baseline import Baseline
from xcs.kernel.extensions.evidence.weighing import Weighing
from xcs.kernel.extensions.extension import Extension
from xcs.kernel.extensions.fitting import Fitting
from xcs.kernel.extensions.forgetting import Forgetting
from xcs.kernel.extensions.holding import Holding
from xcs.kernel.extensions.relevance import Relevance
from xcs.kernel.extensions.replay import Replay
from xcs.kernel.extensions.strength import Strength

EXTENSIONS: list[type[Extension]] = [
    *(Holding, Baseline, Forgetting, Relevance, Strength, Fitting, Weighing, Replay)
]


def extend(agent: Agent) -> None:
    """Give a new agent the extensions that its settings turn on. Their code must be loaded."""
    chosen = [
        (kind(agent), {seam: method.address.value for seam, method in kind.methods.items()})
        for kind in EXTENSIONS
        if kind.is_on(agent.settings)
    ]
    seams.attach(agent, chosen)
