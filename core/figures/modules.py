"""What each part of a network contributes."""

import pandas as pd
import plotly.graph_objects as go

from ..models.registry import title
from .style import BLUE, named_ticks, new_figure


def module_bars(effects: pd.DataFrame) -> go.Figure:
    """The share of calls that change without each module."""
    figure = new_figure(x="Calls that change when it is zeroed", height=100 + 30 * len(effects))
    shares = effects["changed"].to_numpy()
    figure.add_bar(
        x=shares,
        orientation="h",
        marker_color=BLUE,
        texttemplate="%{x:.1%}",
        textposition="outside",
        hoverinfo="skip",
    )
    names = [f"{title(row.model)}: {row.module}" for row in effects.itertuples()]
    figure.update_yaxes(named_ticks(names), autorange="reversed")
    return figure.update_xaxes(tickformat=".0%", range=[0, 1.1]).update_layout(margin_t=10)
