"""Findings, figures and tables, shown the same way on every page."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from core.evaluation.metrics import METRICS
from core.runs.export import to_csv
from core.storage import ROOT

from .text import plain

METRIC_COLUMNS = {metric.title: st.column_config.Column(help=metric.meaning) for metric in METRICS.values()}


def finding(sentence: str) -> None:
    st.container(border=True).markdown(plain(sentence))


def link(page: str, label: str, icon: str = "arrow_forward", **query: str) -> None:
    path = ROOT / "pages" / f"{page}.py"
    st.page_link(path, label=plain(label), icon=f":material/{icon}:", query_params=query or None)


def chart(figure: go.Figure, name: str, alt: str) -> None:
    """The figure's toolbar saves it as `name`.svg."""
    config = {
        "displaylogo": False,
        "modeBarButtons": [["toImage", "resetScale2d"]],
        "toImageButtonOptions": {"format": "svg", "filename": name},
    }
    st.plotly_chart(figure, key=f"chart-{name}", config=config, alt=alt)


def table(rows: pd.DataFrame, name: str, columns: Mapping[str, Any] | None = None) -> None:
    st.dataframe(rows, hide_index=True, column_config=columns, key=f"table-{name}")
    download(rows, name)


def download(rows: pd.DataFrame | Callable[[], pd.DataFrame], name: str, label: str = "Download CSV") -> None:
    """A table that is slow to make can be given as a function, which is called on the click."""
    st.download_button(
        label,
        lambda: to_csv(rows() if callable(rows) else rows),
        f"{name}.csv",
        "text/csv",
        key=f"download-{name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )
