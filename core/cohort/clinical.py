"""Clinical columns as a layer that every model can use. No label takes part in making it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..common.errors import InputError
from ..common.wording import listing
from ..kinds.clinical import CLINICAL
from .cohort import Cohort, Layer
from .graph import PriorGraph, build_graph
from .label_like import label_like
from .report import Report

LAYER = CLINICAL.name
MOST_CATEGORIES = 20
# A column of which this share is numbers is numeric, and its words, such as "unknown", are gaps.
MOSTLY_NUMBERS = 0.8
_OUTCOME = re.compile(
    r"\b(vital|dead|death|died|deceased|alive|surviv\w*|os|dfs|pfs|rfs|dss|dfi|pfi|relapsed?|recurr\w*|"
    r"progression|follow ?up|outcome|response|pcr|event|censor\w*)\b"
)


def variables(cohort: Cohort) -> list[str]:
    """The annotations that could be clinical variables: no ids, free text, batches or survival."""
    columns = cohort.samples.columns.drop(["label", "patient", *cohort.roles.values()], errors="ignore")
    typed_columns = {name: typed(cohort.samples[name]) for name in columns}
    return [name for name, values in typed_columns.items() if _usable(values) and not _is_id(name, values)]


def find_columns(cohort: Cohort, names: Sequence[str]) -> list[str]:
    """The annotations of these names, in any letter case."""
    known = {name.casefold(): name for name in cohort.samples.columns.drop(["label", "patient"])}
    if unknown := [name for name in names if name.strip().casefold() not in known]:
        others = f"It has {listing(known.values(), 30)}." if known else "It has only its labels."
        raise InputError(f"The cohort has no clinical column {listing(unknown)}. {others}")
    found = list(dict.fromkeys(known[name.strip().casefold()] for name in names))
    for name in found:
        if not _usable(values := typed(cohort.samples[name])):
            raise InputError(
                f"The column '{name}' has {values.nunique():,} different values. A clinical variable needs "
                f"numbers that vary, or 2 to {MOST_CATEGORIES} categories."
            )
    return found


def typed(cells: pd.Series) -> pd.Series:
    """A column as numbers if it mostly is, and otherwise as text."""
    numbers = _numbers(cells)
    return numbers if numbers.count() >= MOSTLY_NUMBERS * cells.count() else cells.astype("str")


def with_clinical(cohort: Cohort, names: Sequence[str]) -> Cohort:
    """The cohort with a layer of these columns. Its gaps are filled in each training fold, like any other."""
    if LAYER in cohort.layers:
        raise InputError(f"The cohort already has a layer '{LAYER}'.")
    columns, report = {}, cohort.report.copy()
    for name in find_columns(cohort, names):
        values = typed(cohort.samples[name])
        columns[name] = [] if values.dtype == float else sorted(values.dropna().unique())
    values = encoded(cohort.samples, columns, report).dropna(how="all")
    report.add("read", LAYER, "This layer is made of the columns", columns)
    nodes = build_graph({LAYER: (LAYER, values.columns.tolist())}).nodes
    return replace(
        cohort,
        layers={**cohort.layers, LAYER: Layer(LAYER, values, {"scale": "as-is", "columns": columns})},
        graph=PriorGraph(pd.concat([cohort.graph.nodes, nodes], ignore_index=True), cohort.graph.edges),
        report=report,
    )


def encoded(sheet: pd.DataFrame, columns: Mapping[str, Sequence[str]], report: Report) -> pd.DataFrame:
    """`columns` has each one's categories, or none for a number. What is neither becomes a gap."""
    given, features = {name.strip().casefold(): name for name in sheet.columns}, dict[str, pd.Series]()
    for name, categories in columns.items():
        if name.casefold() not in given:
            continue
        cells = sheet[given[name.casefold()]]
        if categories:
            spelt = {each.casefold(): each for each in categories}
            text = cells.astype("str").str.strip()
            read = text.where(text.isin(categories), text.str.casefold().map(spelt))
            features |= {f"{name}={each}": (read == each).where(read.notna()) for each in categories}
        else:
            features[name] = read = _numbers(cells)
        unread = cells[cells.notna() & read.isna()].astype("str").unique()
        report.count("dropped", LAYER, f"value(s) of '{name}' [is|are] taken as missing", unread)
    if not features:
        raise InputError(f"The clinical sheet has none of the columns {listing(columns)}.")
    return pd.DataFrame(features).astype(np.float32)


def doubts(cohort: Cohort, names: Sequence[str]) -> dict[str, str]:
    """The columns that would give the answer away, each with a sentence that says how."""
    found, survival = {}, [cohort.roles.get(role) for role in ("time", "event")]
    for name in find_columns(cohort, names):
        values = typed(cohort.samples[name])
        if name in survival or _OUTCOME.search(re.sub(r"[\W_]+", " ", name.casefold())):
            found[name] = f"'{name}' seems to record an outcome, which is not known when a sample is taken."
        elif _restates(values, cohort.labels):
            found[name] = f"'{name}' all but restates the label."
    return found


def _restates(values: pd.Series, labels: pd.Series) -> bool:
    table = values.to_frame() if values.dtype == float else pd.get_dummies(values, dtype=float)
    if label_like(table[values.notna()], labels):
        return True
    # A finer split of the classes, such as subtypes of the subtypes, tells them as well.
    counts = pd.crosstab(values, labels)
    if counts.empty or len(counts) > counts.to_numpy().sum() / 5:
        return False
    wrong, guessing = (counts.sum(axis=1) - counts.max(axis=1)).sum(), counts.sum().sum() - counts.sum().max()
    return bool(wrong < 0.05 * guessing)


def _numbers(cells: pd.Series) -> pd.Series:
    text = cells.astype("str").str.replace(",", ".")
    return pd.to_numeric(text, errors="coerce").astype(float).replace([np.inf, -np.inf], np.nan)


def _usable(values: pd.Series) -> bool:
    most = np.inf if values.dtype == float else min(MOST_CATEGORIES, values.count() / 2)
    return 1 < values.nunique() <= most


def _is_id(name: str, values: pd.Series) -> bool:
    """Numbered patients. Their numbers say nothing, and a summary of them would name some."""
    named = re.search(
        r"\b(id|no|nr|number|patient|subject|case|mrn)$", re.sub(r"[\W_]+", " ", name.casefold()).strip()
    )
    return bool(named) and values.nunique() > values.count() / 4
