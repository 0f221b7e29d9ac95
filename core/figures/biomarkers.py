"""Biomarker rankings."""

import pandas as pd
import plotly.graph_objects as go

from .style import GREY, HIGH, LOW, named_ticks, new_figure, text


def marker_bars(markers: pd.DataFrame) -> go.Figure:
    """One class and layer's markers, strongest first, with the spread between folds."""
    markers = markers.reset_index(drop=True)
    figure = new_figure(x="Evidence for the subtype", height=120 + 26 * len(markers))
    for direction, colour in ("high", HIGH), ("low", LOW):
        rows = markers[markers["direction"] == direction]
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
    return figure.update_layout(showlegend=True, barmode="overlay")
