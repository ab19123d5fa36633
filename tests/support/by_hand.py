"""What a person does with a printed small model. It knows nothing but the text."""

import ast
import itertools
import math
import re

import pandas as pd

_TEST = re.compile(r"('[^']*'|.+?) (>=|<|!=|=|not in|in|is missing|is present) ?(.*)")
_SLOPE = re.compile(
    r"times (?:\((?P<shifted>.+) (?P<shift>[-+] \S+)\)|(?P<name>.+?))(?: / (?P<unit>\S+))?"
    r", for values from (?P<low>\S+) to (?P<high>\S+)"
)
_CATEGORY = re.compile(r"'[^']*'|[^,{} ][^,{}]*")


def _value(text, like):
    if isinstance(like, str):
        return ast.literal_eval(text) if text.startswith("'") else text
    return pd.Timestamp(text) if isinstance(like, pd.Timestamp) else float(text)


def _holds(test, row):
    takes_missing = test.endswith(" or missing)")
    name, sign, text = _TEST.fullmatch(test[1:-12] if takes_missing else test).groups()
    if pd.isna(cell := row[name.strip("'")]) or sign.startswith("is "):
        return takes_missing or sign == ("is missing" if pd.isna(cell) else "is present")
    if sign.endswith("in"):
        return (cell in [_value(one, cell) for one in _CATEGORY.findall(text)]) == (sign == "in")
    value = _value(text, cell)
    return {">=": cell >= value, "<": cell < value, "=": cell == value, "!=": cell != value}[sign]


def _times(condition, row):
    """How many times the row gets this line's points."""
    if not (slope := _SLOPE.fullmatch(condition)):
        tests = re.split(r" & (?=(?:[^']*'[^']*')*[^']*$)", condition)
        return tests == ["always"] or all(_holds(test, row) for test in tests)
    name, shift = slope["shifted"] or slope["name"], (slope["shift"] or "0").replace(" ", "")
    if pd.isna(cell := row[name.strip("'")]):
        return 0
    cell = min(max(cell, float(slope["low"])), float(slope["high"]))
    return (cell + float(shift)) / float(slope["unit"] or 1)


def _usual(part, like):
    """A column's name, and a value that is as the text says."""
    if between := re.fullmatch(r"(\S+) <= (.+) < \S+", part):
        part = f"{between[2]} >= {between[1]}"
    name, sign, text = _TEST.fullmatch(part).groups()
    name = name.strip("'")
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
    usual = re.search(r"missing value, assume: (.*?)\.(?:\0|$)", prose)
    like = rows.bfill().iloc[0]
    usual = dict(_usual(part, like) for part in usual[1].split("; ")) if usual else {}
    for row in rows.to_dict("records"):
        filled = row | {name: value for name, value in usual.items() if pd.isna(row[name])}
        totals, holding = dict.fromkeys(spans, 0.0), []
        for line in lines:
            condition = line[right.end() :].strip()
            if times := _times(condition, row if condition.startswith("times ") else filled):
                holding.append(line.split()[0])
                for name, (start, end) in spans.items():
                    totals[name] += times * float(line[start:end].strip() or 0)
        if "The prediction is the sum" in prose:
            yield sum(totals.values()), None, holding[1:]
        else:
            best = max(totals, key=lambda name: round(totals[name] + float(bonus.get(name, 0)), 6))
            whole = sum(map(math.exp, totals.values()))
            yield best, [math.exp(total) / whole for total in totals.values()], holding[1:]
