"""The few rules that say most of what a population does, and the inputs that its rules test."""

import collections
import re

import numpy as np
import pandas as pd

import xcs
from experiments.analysis.rules.listing import rule_frame

_LONG_NUMBER = re.compile(r"(?<![\w.])\d+\.\d{3,}(?:e[-+]\d+)?")


def main_rules(
    rules: pd.DataFrame,
    env: xcs.Environment | None,
    count: int,
    decisions: "pd.Series[float] | None" = None,
) -> pd.DataFrame:
    """Those with the most say, or the largest share of `decisions`, as a table for people.

    Where one answer ends a problem, those with a low prediction are left out.
    """
    rules = rule_frame({str(name): column for name, column in rules.items()}, env)
    if is_about_answers(rules, env):
        rules = rules[rules["prediction"] > rules["prediction"].max() / 2]
    say = _say(rules) if decisions is None else rules["rule"].map(decisions).dropna()
    top = rules.loc[say.nlargest(count).index]
    table = pd.DataFrame({"if": top["condition"].map(env.spaced if env else str)})
    if "internal_condition" in top:
        table["register"] = top["internal_condition"]
    if "formula" in top:
        table["predict"] = top["formula"].str.replace(_LONG_NUMBER, _shorter, regex=True)
    elif not (env and env.is_regression):
        actions = top["action"].map(env.action_text if env else str)
        table["class" if "class" in top else "action"] = top.get("class", actions)
    if "internal_action" in top:
        table["write"] = top["internal_action"]
    if "formula" not in top:
        table["prediction"] = top["prediction"]
    table["error"] = top["prediction_error"].map("{:.3f}".format)
    table["fitness"], table["experience"] = top["fitness"], top["experience"]
    if decisions is not None:
        table["decisions"] = say[top.index].map("{:.1%}".format)
    if "optimal" in top:
        table["optimal"] = np.where(top["optimal"], "yes", "no")
    return table


def is_about_answers(rules: pd.DataFrame, env: xcs.Environment | None) -> bool:
    """Whether a rule with a low prediction only says which answer is wrong."""
    has_answers = "class" in rules or bool(env and not env.multi_step and not env.is_regression)
    return has_answers and "formula" not in rules and rules["prediction"].max() > 0


def inputs_used(rules: pd.DataFrame, env: xcs.Environment | None) -> dict[str, float]:
    """For each input, the share of all rules' say that lies with those that test it."""
    conditions, say = rules["condition"].tolist(), _say(rules).to_numpy()
    say = say / (say.sum() or 1)
    if all(set(condition) <= set("01#") for condition in conditions):
        tested = np.array(conditions, "S").view("S1").reshape(len(conditions), -1) != b"#"
        return {f"bit {place}": float(share) for place, share in enumerate(say @ tested)}
    names = [one.name for one in env.encoder.features] if env and env.encoder else []
    shares = collections.defaultdict(float, dict.fromkeys(names, 0.0))
    known = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    pattern = re.compile(rf"(?:^| & )(?:[^&]+? <= )?({known or '[^&]+?'}) (?:[<=]|>=|is|in) ")
    for condition, share in zip(conditions, say.tolist(), strict=True):
        for name in set(pattern.findall(condition)):
            shares[name] += share
    return dict(sorted(shares.items(), key=lambda item: -item[1]))


def _say(rules: pd.DataFrame) -> "pd.Series[float]":
    """A rule's fitness is its weight in a decision, and its experience counts its decisions."""
    return rules["fitness"] * rules["experience"]


def _shorter(number: re.Match[str]) -> str:
    return np.format_float_positional(float(number[0]), 4, fractional=False, trim="-")
