"""Tables for a notebook."""

import html
from collections.abc import Mapping, Sequence
from typing import Any

_SHOWN = ("problems", "performance", "system_error", "macroclassifiers", "generality")
_RULES_SHOWN = 10

Rows = Sequence[Mapping[str, Any]]


def learner_html(title: str, now: Mapping[str, float], rules: Any) -> str:
    rules = rules.nlargest(_RULES_SHOWN, "numerosity").round(9)
    note = "These are the rules with the most copies. rules(as_frame=True) gives them all."
    return html_of(
        title,
        [[{name: now[name] for name in _SHOWN}], rules.iloc[:, 1:].to_dict("records")],
        note if len(rules) else "It has no rules yet. train() starts it learning.",
    )


def html_of(title: str, tables: Sequence[Rows], note: str) -> str:
    """All text stays text: the classes keep Jupyter from reading `$` as the start of a formula."""
    import pandas as pd

    frames = (pd.DataFrame(rows) for rows in tables if rows)
    body = "".join(
        one.to_html(index=False, na_rep="", float_format="{:.4g}".format) for one in frames
    )
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{html.escape(title)}</b></p>'
        f"{body}<p>{html.escape(note)}</p></div>"
    )
