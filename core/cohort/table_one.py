"""Table 1 of a paper: each clinical variable by class, with its test."""

import numpy as np
import pandas as pd

from .clinical import typed, variables
from .cohort import Cohort

CLASS = "class:"
# Below this expected count, the chi-squared distribution is a poor guide.
FEWEST_EXPECTED, SHUFFLES = 5, 9999


def table_one(cohort: Cohort) -> pd.DataFrame:
    """Rows of `variable, level`, a `class:<name>` for each class, `missing, test, p`. A patient counts once.

    A number is given as its median and quartiles, and a category as a count and a share of those known.
    """
    samples = cohort.samples.dropna(subset="label").drop_duplicates(["patient", "label"])
    labels = samples["label"]
    rows = [
        {
            "variable": "Patients",
            "level": "",
            **labels.value_counts().sort_index().astype(str).add_prefix(CLASS),
        }
    ]
    for name in variables(cohort):
        values = typed(cohort.samples[name])[samples.index]
        lines, test, p = (_numeric if values.dtype == float else _categorical)(values, labels)
        first = {"missing": values.isna().sum(), "test": test, "p": p}
        for place, (level, cells) in enumerate(lines.iterrows()):
            rows.append(
                {"variable": name, "level": level, **cells.add_prefix(CLASS), **({} if place else first)}
            )
    columns = ["variable", "level", *(CLASS + name for name in cohort.classes), "missing", "test", "p"]
    return pd.DataFrame(rows, columns=columns).astype({"missing": "Int64"})


def _numeric(values: pd.Series, labels: pd.Series) -> tuple[pd.DataFrame, str, float]:
    from scipy.stats import kruskal  # It is slow to load.

    groups = dict(list(values.dropna().groupby(labels)))
    cells = {
        name: "{:.4g} ({:.4g}–{:.4g})".format(*own.quantile([0.5, 0.25, 0.75]))
        for name, own in groups.items()
    }
    p = kruskal(*groups.values()).pvalue if len(groups) > 1 and values.nunique() > 1 else np.nan
    return pd.DataFrame([cells], ["median (quartiles)"]), "Kruskal–Wallis", p


def _categorical(values: pd.Series, labels: pd.Series) -> tuple[pd.DataFrame, str, float]:
    from scipy import stats

    counts = pd.crosstab(values, labels)
    cells = counts.astype(str) + (counts / counts.sum()).map(" ({:.0%})".format)
    if min(counts.shape) < 2:
        return cells, "", np.nan
    if counts.shape == (2, 2):
        return cells, "Fisher's exact", stats.fisher_exact(counts).pvalue
    if stats.contingency.expected_freq(counts).min() >= FEWEST_EXPECTED:
        return cells, "Chi-squared", stats.chi2_contingency(counts).pvalue
    method = stats.MonteCarloMethod(n_resamples=SHUFFLES, rng=np.random.default_rng(0))
    return cells, "Fisher's, simulated", stats.fisher_exact(counts, method=method).pvalue
