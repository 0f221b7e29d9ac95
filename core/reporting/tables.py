"""Tables laid out for reading, with each score beside its spread."""

import pandas as pd

from ..common.wording import with_spread
from ..evaluation.metrics import METRICS, ranking
from ..models.registry import title


def subset_table(scores: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Subsets of layers × models. If a subset leaves patients out, the rest's full score is beside it."""
    spreads = scores.get(f"{metric}_sd", pd.Series(float("nan"), scores.index))
    cell = pd.Series(map(with_spread, scores[metric], spreads, strict=True), scores.index)
    beside = scores[f"whole_{metric}"].map(" ({:.3f} from every layer)".format)
    cells = scores.assign(
        cell=cell.mask(scores["uncalled"] > 0, cell + beside), model=scores["model"].map(title)
    )
    table = cells.pivot(index="layers", columns="model", values="cell")
    table = table.loc[cells["layers"].unique(), cells["model"].unique()]
    if scores["uncalled"].any():
        counts = scores.groupby("layers")[["patients", "uncalled"]].first()
        table = table.join(counts.set_axis(["Patients", "With no call"], axis=1))
    return table.rename_axis(index="Layers", columns=None).reset_index()


def leaderboard(summary: pd.DataFrame) -> pd.DataFrame:
    """A row of `mean ± sd` for each model, or each run and model; the most accurate first."""
    keys = [key for key in ("run", "model") if key in summary]
    cells = summary.assign(cell=[with_spread(*pair) for pair in summary[["mean", "sd"]].to_numpy()])
    metrics = [name for name in METRICS if name in set(summary["metric"])]
    order = ranking(summary)[keys]
    table = order.merge(cells.pivot(index=keys, columns="metric", values="cell")[metrics].reset_index())
    titles = {"run": "Run", "model": "Model", **{name: metric.title for name, metric in METRICS.items()}}
    return table.assign(model=table["model"].map(title)).rename(columns=titles)
