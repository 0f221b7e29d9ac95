"""Enriched gene sets: their clusters as bars, and the network of terms."""

import textwrap

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..explain.enrichment import KAPPA, kappas
from .style import DIRECTIONS, GREY, class_colour, faded, named_ticks, new_figure, text

MOST_CLUSTERS, TERMS_IN_CLUSTER, MOST_TERMS = 20, 15, 250
ACROSS = 4
SIGNIFICANT = 0.05
DIRECTION_NAMES = {"high": "High in this subtype", "low": "Low in this subtype", "varies": "Enriched"}
# The angle between the seeds of a sunflower, which fill a disc evenly.
GOLDEN_ANGLE = 2.39996


def cluster_bars(terms: pd.DataFrame) -> go.Figure:
    """Each cluster's most significant term."""
    best = terms.drop_duplicates("cluster").head(MOST_CLUSTERS).reset_index(drop=True)
    figure = new_figure(x="−log₁₀ p", height=130 + 26 * len(best))
    clear = best["q"] < SIGNIFICANT
    for (sure, direction), rows in best.groupby([clear, "direction"], sort=False):
        name = DIRECTION_NAMES[direction] + ("" if sure else ", may be chance")
        colour = faded(DIRECTIONS[direction], 1 if sure else 0.35)
        figure.add_bar(
            x=_strength(rows),
            y=rows.index,
            orientation="h",
            width=0.75,
            name=name,
            marker_color=colour,
            hovertext=_hints(rows),
            hoverinfo="text",
        )
    names = [textwrap.shorten(name, 60, placeholder="…") for name in best["name"].str.replace("_", " ")]
    return figure.update_yaxes(named_ticks(names), autorange="reversed").update_layout(
        showlegend=True, barmode="overlay"
    )


def term_network(terms: pd.DataFrame, *, by_cluster: bool) -> go.Figure:
    """A cluster has a cell of a grid, with its best term in the middle. Terms that share genes are linked."""
    terms = (
        terms[terms["cluster"] <= MOST_CLUSTERS].groupby("cluster").head(TERMS_IN_CLUSTER).head(MOST_TERMS)
    )
    place = terms.groupby("cluster").cumcount().to_numpy()
    row, column = divmod(terms["cluster"].to_numpy() - 1, ACROSS)
    radius = 0.075 * np.sqrt(place)
    points = np.column_stack(
        [column + radius * np.cos(GOLDEN_ANGLE * place), row + radius * np.sin(GOLDEN_ANGLE * place)]
    )
    pairs = np.argwhere(np.triu(kappas(terms, terms["markers"].max()) > KAPPA, 1))
    x, y = np.concatenate([points[pairs], np.full((len(pairs), 1, 2), np.nan)], axis=1).reshape(-1, 2).T
    figure = new_figure(height=40 + 190 * (int(row.max()) + 1))
    figure.add_scatter(
        x=x, y=y, mode="lines", line={"width": 0.6, "color": faded(GREY, 0.3)}, hoverinfo="skip"
    )
    clusters = list(map(str, range(1, MOST_CLUSTERS + 1)))
    colours = {"color": [class_colour(str(number), clusters) for number in terms["cluster"]]}
    scale = {
        "color": _strength(terms),
        "colorscale": "YlOrBr",
        "cmin": 0,
        "colorbar": {"title": "−log₁₀ p", "len": 0.5},
    }
    marker = {
        "size": 6 + 2 * np.sqrt(terms["count"]).clip(upper=6),
        "opacity": 1,
        **(colours if by_cluster else scale),
    }
    figure.add_scatter(
        x=points[:, 0],
        y=points[:, 1],
        mode="markers",
        marker=marker,
        hovertext=_hints(terms),
        hoverinfo="text",
    )
    names = [
        textwrap.wrap(name.replace("_", " "), 27, max_lines=2, placeholder="…")
        for name in terms["name"][place == 0]
    ]
    arrows = terms["direction"][place == 0].map({"high": "↑ ", "low": "↓ ", "varies": ""})
    labels = [arrow + "<br>".join(map(text, lines)) for arrow, lines in zip(arrows, names, strict=True)]
    figure.add_scatter(
        x=column[place == 0],
        y=row[place == 0] - 0.43,
        text=labels,
        mode="text",
        textfont={"size": 13},
        hoverinfo="skip",
    )
    figure.update_xaxes(visible=False, range=[-0.5, ACROSS - 0.5]).update_layout(
        showlegend=False, margin_t=10
    )
    return figure.update_yaxes(visible=False, range=[row.max() + 0.4, -0.6])


def _strength(terms: pd.DataFrame) -> pd.Series:
    return -np.log10(terms["p"].clip(lower=1e-300))


def _hints(terms: pd.DataFrame) -> list[str]:
    columns = terms[["name", "count", "size", "p", "q"]].to_numpy()
    return [
        f"{text(name)}<br>{count} of its {size} genes; p = {p:.1g}, q = {q:.1g}"
        for name, count, size, p, q in columns
    ]
