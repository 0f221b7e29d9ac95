"""Keep one feature for each identifier, and mend the names that spreadsheets spoil."""

import calendar
import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from ...cohort.report import Report
from ...kinds import KINDS
from ...knowledge.genes import match_genes
from ..parsing.cells import MISSING

# Totals, and the reads that STAR and HTSeq gave to no gene.
_SUMMARY = r"(?i)total|sum|mean|average|n_(unmapped|multimapping|nofeature|ambiguous)|__\w+"
_MONTHS = {name.lower(): number for number, name in enumerate(calendar.month_abbr) if name}
_DATE = (
    r"(?i)X?(\d\d?)[-./ ]+([a-z]{3})(?:[-./ ]\d+)?|([a-z]{3})[-. ]0?(\d\d?)|\d{4}-(\d\d)-(\d\d)(?:[ T][0:]+)?"
)


def usable_features(
    names: list[str], kind: str, answers: Collection[str], layer: str, report: Report
) -> tuple[pd.Series, np.ndarray]:
    """The names that are features, and their column numbers. `answers` are the labels' columns."""
    features = pd.Series(names, dtype="str")
    if KINDS[kind].names_genes:
        features = _undo_dates(features, layer, report)
    reasons = {
        "row(s) or column(s) [has|have] no name": features.str.fullmatch(MISSING.pattern, case=False)
        & (features != "?"),
        "row(s) or column(s) [is a total|are totals], and no feature": features.str.fullmatch(_SUMMARY),
        "feature(s) [is|are] the labels or [describes|describe] the samples": features.str.lower().isin(
            map(str.lower, answers)
        ),
    }
    kept = pd.Series(True, features.index)
    for reason, unusable in reasons.items():
        report.count("dropped", layer, reason, features[kept & unusable])
        kept &= ~unusable
    features = features[kept]
    return features.mask(features == "?", "?" + features.index.astype("str")), features.index.to_numpy()


def choose_features(
    names: list[str],
    values: np.ndarray,
    kind: str,
    answers: Collection[str],
    layer: str,
    report: Report,
    *,
    by_gene: bool,
) -> tuple[pd.Index, np.ndarray]:
    """Of the usable features that have values, the most variable for each name or, `by_gene`, each gene."""
    features, columns = usable_features(names, kind, answers, layer, report)
    blank = np.isnan(np.fmax.reduce(values, axis=0))[columns]
    report.count("dropped", layer, "feature(s) [has|have] no value in any sample", features[blank])
    features = features[~blank]
    identity = features
    if by_gene:
        genes = match_genes(features.unique().tolist()).set_index("feature")["entrez"]
        # Rows with Entrez ids of their own stay apart, even if NCBI has since joined the genes.
        stated = features.str.replace(r"^.*\|", "", regex=True).where(features.str.contains(r"\|\d+$"))
        identity = ("entrez " + stated.fillna(features.map(genes.astype("str")).astype("str"))).fillna(
            features
        )
    shared = identity[identity.duplicated(keep=False)]
    variance = pd.Series(np.nanvar(values[:, shared.index], axis=0), shared.index)
    losers = shared.index.difference(variance.groupby(shared).idxmax())
    text = (
        "feature(s) [shares|share] an identifier with one that varies more, which was kept in [its|their] "
        "place"
    )
    report.count("merged", layer, text, features[losers])
    features = features.drop(losers)
    return pd.Index(features), features.index.to_numpy()


def stated_loci(genes: pd.Series, features: pd.Index) -> pd.DataFrame:
    """Rows of `feature, entrez, database`: the first known gene that the file gives for each feature."""
    genes = genes[~genes.index.duplicated()].reindex(features)
    return listed_genes(genes).drop_duplicates("feature").assign(database="the file's annotation")


def listed_genes(genes: pd.Series) -> pd.DataFrame:
    """Rows of `feature, entrez`, from each feature's list of genes."""
    symbols = genes.astype("str").str.split("[;, ]").explode().astype("str")
    known = match_genes(symbols.dropna().unique().tolist()).rename(columns={"feature": "listed"})
    return pd.DataFrame({"feature": symbols.index.astype("str"), "listed": symbols.array}).merge(known)[
        ["feature", "entrez"]
    ]


def _undo_dates(features: pd.Series, layer: str, report: Report) -> pd.Series:
    """Excel reads SEPT2 as 2-Sep. 1-Mar and 2-Mar each stood for two genes, so they cannot be undone."""
    mended, ambiguous, features = [], [], features.copy()
    for place, name in features[features.str.fullmatch(_DATE)].items():
        parts = [part for part in re.fullmatch(_DATE, name).groups() if part]  # type: ignore[union-attr]
        word = next((part.lower() for part in parts if part.isalpha()), None)
        month, day = (
            (_MONTHS.get(word), next(filter(str.isdecimal, parts))) if word else (int(parts[0]), parts[1])
        )
        if month == 9 or (month == 3 and int(day) > 2):
            family = "MARCH" if month == 3 else "SEP" if int(day) == 15 else "SEPT"
            features[place] = f"{family}{int(day)}"
            mended.append(f"{name} → {features[place]}")
        elif month:
            features[place] = f"{name} (row {place + 1})"
            ambiguous.append(name)
    report.count(
        "transformed",
        layer,
        "gene name(s) that a spreadsheet had turned into dates [was|were] restored",
        mended,
    )
    text = (
        "name(s) [is a date|are dates] that may have been one of several genes; [it is|they are] kept apart, "
        "with no edges"
    )
    report.count("unmatched", layer, text, ambiguous)
    return features
