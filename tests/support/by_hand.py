"""What a person does with a printed small model. It knows nothing but the text."""

import ast
import itertools
import math
import re

import pandas as pd

_TEST = re.compile(r"(.+?) (>=|<|!=|=|not in|in|is missing|is present) ?(.*)")
_CATEGORY = re.compile(r"'[^']*'|[^,{} ][^,{}]*")


def _value(text, like):
    if isinstance(like, str):
        return ast.literal_eval(text) if text.startswith("'") else text
    return pd.Timestamp(text) if isinstance(like, pd.Timestamp) else float(text)


def _holds(test, row):
    takes_missing = test.endswith(" or missing)")
    name, sign, text = _TEST.fullmatch(test[1:-12] if takes_missing else test).groups()
    if pd.isna(cell := row[name]) or sign.startswith("is "):
        return takes_missing or sign == ("is missing" if pd.isna(cell) else "is present")
    if sign.endswith("in"):
        return (cell in [_value(one, cell) for one in _CATEGORY.findall(text)]) == (sign == "in")
    value = _value(text, cell)
    return {">=": cell >= value, "<": cell < value, "=": cell == value, "!=": cell != value}[sign]


def _usual(part, like):
    """A column's name, and a value that is as the text says."""
    if between := re.fullmatch(r"(\S+) <= (.+) < \S+", part):
        return between[2], _value(between[1], like[between[2]])
    name, sign, text = _TEST.fullmatch(part).groups()
    return name, -math.inf if sign == "<" else _value(text, like[name])


def worked_out(text, rows):
    """For each row of a DataFrame: its prediction, its probabilities, and the rules that hold."""
    header, *lines = re.search(r"^ *Rule .*?(?=\n\n)", text, re.M | re.S)[0].splitlines()
    *heads, _, right, _ = list(re.finditer(r"\S+", header))
    spans = {head[0]: (before.end(), head.end()) for before, head in itertools.pairwise(heads)}
    prose = re.sub(r"\n(?=Where a|Any other|A missing|Covers counts|\n)", "\0", text).replace(
        "\n", " "
    )
    bonus = re.search(r"for being rare: (.*?)\.(?:\0|$)", prose)
    bonus = dict(part.split() for part in bonus[1].split("; ")) if bonus else {}
    usual = re.search(r"is missing, assume: (.*?)\.(?:\0|$)", prose)
    like = rows.bfill().iloc[0]
    usual = dict(_usual(part, like) for part in usual[1].split("; ")) if usual else {}
    for row in rows.to_dict("records"):
        row |= {name: value for name, value in usual.items() if pd.isna(row[name])}
        totals, holding = dict.fromkeys(spans, 0.0), []
        for line in lines:
            tests = line[right.end() :].strip().split(" & ")
            if tests == ["always"] or all(_holds(test, row) for test in tests):
                holding.append(line.split()[0])
                for name, (start, end) in spans.items():
                    totals[name] += float(line[start:end].strip() or 0)
        if "The prediction is the sum" in prose:
            yield sum(totals.values()), None, holding[1:]
        else:
            best = max(totals, key=lambda name: round(totals[name] + float(bonus.get(name, 0)), 6))
            whole = sum(map(math.exp, totals.values()))
            yield best, [math.exp(total) / whole for total in totals.values()], holding[1:]
