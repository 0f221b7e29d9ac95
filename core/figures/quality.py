"""Figures of a cohort before any training."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from .style import BLUE, GREY, class_colour, faded, named_ticks, new_figure, text

MOST_GROUPS = 10


def class_sizes(labels: pd.Series, classes: Sequence[str]) -> go.Figure:
    counts = labels.value_counts()
    return _bars(counts, [class_colour(name, classes) for name in counts.index])


def overlap_bars(overlap: pd.DataFrame) -> go.Figure:
    return _bars(overlap.set_index("layers")["samples"].head(MOST_GROUPS), BLUE)


def distribution_bands(samples: pd.DataFrame) -> go.Figure:
    """The samples in order of their median, with bands for the spread of their values."""
    figure = new_figure(x="Samples, by their median", y="Value", height=300)
    for low, high, name, opacity in (
        ("low", "high", "Middle 90%", 0.15),
        ("lower", "upper", "Middle 50%", 0.3),
    ):
        band = {"mode": "lines", "line_width": 0, "hoverinfo": "skip"}
        figure.add_scatter(y=samples[low], showlegend=False, **band)
        figure.add_scatter(y=samples[high], fill="tonexty", fillcolor=faded(BLUE, opacity), name=name, **band)
    return figure.add_scatter(
        y=samples["median"],
        mode="lines",
        line_color=BLUE,
        name="Median",
        text=samples["sample"].map(text),
        hoverinfo="text+y",
    )


def alteration_histogram(counts: pd.Series) -> go.Figure:
    """Samples by how many of their features are altered."""
    figure = new_figure(x="Features that are not zero", y="Samples", height=300)
    figure.add_histogram(x=counts, marker_color=BLUE, nbinsx=30)
    return figure.update_xaxes(rangemode="nonnegative")


def missing_histogram(samples: pd.DataFrame) -> go.Figure:
    figure = new_figure(x="Share of a sample's values that are missing", y="Samples", height=300)
    figure.add_histogram(x=samples["missing"], marker_color=BLUE, nbinsx=30)
    return figure.update_xaxes(tickformat=".1%", rangemode="nonnegative")


def sample_map(
    points: pd.DataFrame, groups: pd.Series, names: Sequence[str], axes: Sequence[str]
) -> go.Figure:
    """Samples at their `x` and `y`, coloured where their group is among `names`, and grey elsewhere."""
    figure, groups = new_figure(axes[0], axes[1], height=400), groups.reindex(points.index)
    parts = [(text(name), groups == name, class_colour(name, names)) for name in names]
    for name, rows, colour in [("Other or none", ~groups.isin(names), faded(GREY, 0.5)), *parts]:
        if rows.any():
            figure.add_scatter(
                x=points.loc[rows, "x"],
                y=points.loc[rows, "y"],
                mode="markers",
                name=name,
                marker={"color": colour, "size": 7, "opacity": 0.8},
                text=points.index[rows].map(text),
                hoverinfo="text+name",
            )
    figure.update_layout(
        margin_t=10, legend={"orientation": "v", "x": 1, "y": 1, "yanchor": "top", "font_size": 12}
    )
    return figure.update_xaxes(zeroline=False).update_yaxes(zeroline=False, showgrid=False)


def component_map(
    points: pd.DataFrame, shares: np.ndarray, groups: pd.Series, names: Sequence[str] = ()
) -> go.Figure:
    """Without `names`, the largest groups are coloured."""
    axes = [f"Component {number} ({share:.0%})" for number, share in enumerate(shares, start=1)]
    return sample_map(points, groups, names or groups.value_counts().index[:MOST_GROUPS].tolist(), axes)


def _bars(counts: pd.Series, colours: str | list[str]) -> go.Figure:
    figure = new_figure(x="Samples", height=90 + 36 * len(counts))
    figure.add_bar(x=counts, orientation="h", marker_color=colours, text=counts, hoverinfo="skip")
    return figure.update_yaxes(named_ticks(counts.index), autorange="reversed").update_layout(margin_t=10)
