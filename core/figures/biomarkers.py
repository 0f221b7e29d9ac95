"""Biomarker rankings, and the markers' values."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from .style import DIRECTIONS, GREY, HIGH, LOW, class_colour, faded, named_ticks, new_figure, text

# GISTIC's calls, from a deep loss to an amplification. A mutated gene is 1.
CALL_COLOURS = {-2: LOW, -1: faded(LOW, 0.6), 0: faded(GREY, 0.25), 1: faded(HIGH, 0.6), 2: HIGH}


def marker_bars(markers: pd.DataFrame) -> go.Figure:
    """One class and layer's markers, strongest first, with the spread between folds."""
    markers = markers.reset_index(drop=True)
    figure = new_figure(x="Score", height=120 + 26 * len(markers))
    for direction, colour in DIRECTIONS.items():
        if (rows := markers[markers["direction"] == direction]).empty:
            continue
        figure.add_bar(
            x=rows["score"],
            y=rows.index,
            orientation="h",
            width=0.75,
            name=direction.capitalize(),
            marker_color=colour,
            error_x={"array": rows["sd"], "color": GREY, "thickness": 1, "width": 0},
            hovertext=[
                f"{text(row.symbol)} {text(row.name)}<br>Score {row.score:.3f}; near the top in "
                f"{row.stability:.0%} of folds"
                for row in rows.itertuples()
            ],
            hoverinfo="text",
        )
    figure.update_yaxes(named_ticks(markers["symbol"]), range=[len(markers) - 0.4, -0.6], showgrid=False)
    return figure.update_xaxes(nticks=4, tickangle=0).update_layout(showlegend=True, barmode="overlay")


def value_boxes(values: pd.Series, labels: pd.Series, classes: Sequence[str]) -> go.Figure:
    """One feature's measurements by class. Calls, such as mutated or not, are shown as shares."""
    if values.dropna().isin(CALL_COLOURS).all():
        return _call_shares(values, labels, classes)
    figure = new_figure(y="Value", height=340)
    for place, name in enumerate(classes):
        own = values[labels.reindex(values.index) == name].dropna()
        marker = {"color": class_colour(name, classes), "size": 4}
        figure.add_box(
            y=own,
            x0=place,
            marker=marker,
            boxpoints="all",
            pointpos=0,
            jitter=0.6,
            text=own.index.map(text),
            hoverinfo="text+y",
        )
    return figure.update_xaxes(named_ticks(classes)).update_layout(showlegend=False, margin_t=10)


def _call_shares(values: pd.Series, labels: pd.Series, classes: Sequence[str]) -> go.Figure:
    counts = pd.crosstab(labels.reindex(values.index), values).reindex(classes, fill_value=0)
    figure, totals = new_figure(y="Share of the samples", height=340), counts.sum(axis=1)
    for call in sorted(counts.columns, key=lambda call: (call == 0, call)):
        figure.add_bar(
            y=counts[call] / totals.clip(lower=1),
            name=f"Value {call:g}",
            marker_color=CALL_COLOURS[call],
            hovertext=[f"{count:,} of {total:,}" for count, total in zip(counts[call], totals, strict=True)],
            hoverinfo="text+name",
        )
    figure.update_xaxes(named_ticks(classes)).update_yaxes(tickformat=".0%", range=[0, 1])
    return figure.update_layout(barmode="stack", showlegend=True)


def marker_heat_map(
    values: pd.DataFrame, symbols: Sequence[str], labels: pd.Series, classes: Sequence[str]
) -> go.Figure:
    """Samples × markers, standardised, with the samples in order of their class."""
    labels = labels.reindex(values.index).sort_values(kind="stable")
    scores = ((values - values.mean()) / values.std()).loc[labels.index]
    figure = new_figure(height=130 + 18 * len(symbols), wide=True)
    scale = {
        "colorscale": [LOW, "#F7F7F7", HIGH],
        "zmin": -2.5,
        "zmax": 2.5,
        "colorbar": {"title": "SD", "len": 0.4},
    }
    figure.add_heatmap(z=scores.T.round(2), hoverinfo="z", **scale)
    for name in classes:
        places = np.flatnonzero(labels == name)
        line = {"color": class_colour(name, classes), "width": 12}
        figure.add_scatter(
            x=places, y=[-1.2] * len(places), mode="lines", line=line, name=text(name), hoverinfo="name"
        )
    figure.update_yaxes(
        named_ticks(symbols), range=[len(symbols) - 0.5, -2], showgrid=False, tickfont_size=12
    )
    return figure.update_xaxes(visible=False, range=[-0.5, len(labels) - 0.5])


def rank_grid(ranks: pd.DataFrame) -> go.Figure:
    """Markers × rankings, darker where the rank is better. A blank was not among the model's features."""
    figure = new_figure(height=220 + 24 * len(ranks), wide=True)
    cells = ranks.map(lambda rank: "" if pd.isna(rank) else f"{rank:.0f}")
    shades = {"colorscale": ["#4F9FD9", "#EEF3F8"], "zmin": 0, "zmax": 2.3, "showscale": False}
    figure.add_heatmap(
        z=np.log10(ranks),
        text=cells,
        texttemplate="%{text}",
        textfont_color="#111111",
        hoverinfo="skip",
        xgap=2,
        ygap=2,
        **shades,
    )
    figure.update_xaxes(named_ticks(ranks.columns), side="top", showgrid=False, tickangle=-40)
    return figure.update_yaxes(named_ticks(ranks.index), autorange="reversed", showgrid=False).update_layout(
        margin_r=110
    )


def layer_weight_bars(weights: pd.DataFrame, classes: Sequence[str], axis: str) -> go.Figure:
    figure, layers = new_figure(y=axis, height=320), pd.Index(weights["layer"].unique())
    for name, rows in weights.groupby("class"):
        errors = {"array": rows["sd"], "color": GREY, "thickness": 1}
        figure.add_bar(
            x=layers.get_indexer(rows["layer"]),
            y=rows["weight"],
            error_y=errors,
            name=text(name),
            marker_color=class_colour(name, classes),
        )
    return figure.update_xaxes(named_ticks(layers))
