"""Tables as CSV that is safe to open in a spreadsheet."""

import re

import pandas as pd

# A spreadsheet runs text that starts with one of these signs, unless it is a lone sign or a number.
_FORMULA = re.compile(r"^(?![-+][\d.]*$)(?=\s*[-+=@]|[\t\r])")


def to_csv(table: pd.DataFrame) -> str:
    """CSV in which text that a spreadsheet would take for a formula starts with an apostrophe."""
    safe = table.copy()
    for column in table.select_dtypes(exclude=["number", "bool"]):
        safe[column] = table[column].map({text: _inert(text) for text in table[column].dropna().unique()})
    return safe.rename(columns=_inert).to_csv(index=False, lineterminator="\n")


def _inert(text: object) -> str:
    return _FORMULA.sub("'", str(text))
