"""What looks wrong in a table, though it could be read."""

import re

import numpy as np

from xcs.data.table import Column, Table, folded

FEW = 20


def warnings_about(table: Table, target_is_numeric: bool) -> list[str]:
    warnings = []
    lone = np.array(table.classes)[np.bincount(table.answers) == 1].tolist()
    is_measured = target_is_numeric and len(table.classes) > FEW
    if lone and not is_measured:
        more = f", and so have {len(lone) - 1:,} more" if len(lone) > 1 else ""
        warnings.append(f"class {lone[0]!r} has only one row{more}")
    for column in table.inputs if is_measured else (*table.inputs, table.target):
        spellings: dict[str | float, str] = {}
        for text in column.labels or ():
            if (first := spellings.setdefault(_bare(text), text)) != text:
                warnings.append(f"column {column.name!r} has both {first!r} and {text!r}")
                break
    return warnings


def lost_order(column: Column) -> list[str]:
    labels = column.labels or ()
    found = [text for text in labels if re.match(r"[+-]?\d", text)]
    if len(labels) > FEW and len(found) > len(labels) / 2:
        return [
            f"column {column.name!r} has values such as {found[0]!r}, which aren't read as numbers "
            "or dates, so its categories have no order"
        ]
    return []


def _bare(text: str) -> str | float:
    if re.fullmatch(r"[+-]?[0-9]+([.,][0-9]+)?", text):
        return float(text.replace(",", "."))
    return folded(text)
