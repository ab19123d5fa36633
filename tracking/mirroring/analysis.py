"""What a caller adds to the runs, since `tracking` knows no measure and no statistics."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

from tracking.folder import Folder


class Overview(NamedTuple):
    """What matters in a folder, which `tracking` can't know by itself.

    `measures` and `curves` are names, the leading one first. `ranks` has a text for each
    configuration, and orders them where no one measure can. `report` makes an HTML page.
    """

    measures: Sequence[str]
    curves: Sequence[str]
    lower_is_better: bool
    ranks: Mapping[str, str]
    report: Callable[[], bytes]


class Analysis(NamedTuple):
    """Its functions are pickled for the process that writes to MLflow, so they must be importable.

    `limits` takes a configuration's spec, and gives the range of each main measure. Their means
    get an `interval`, which takes a row of values for each seed and whether they are a curve, and
    gives the low and the high ends. `pictures` gives named
    figures of a configuration, and `overview` what the experiment's own page shows. That page's
    table leaves out the configurations that are `superseded`.
    """

    limits: Callable[[Mapping[str, Any]], Mapping[str, tuple[float, float]]] | None = None
    interval: Callable[[Any, bool], tuple[Any, Any]] | None = None
    pictures: Callable[[Folder, str], Mapping[str, Any]] | None = None
    overview: Callable[[Folder], Overview] | None = None
    superseded: Callable[[Folder], Collection[str]] | None = None


NO_ANALYSIS = Analysis()
