"""Findings, figures and tables, shown the same way on every page."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from core.common.errors import DamageError, InputError
from core.figures.columns import heading, meaning
from core.figures.style import WIDE
from core.io.storage import ROOT
from core.models.registry import title

from .downloads import download
from .text import plain

# A saved figure's width in pixels, and a journal's in millimetres. Its text then prints at 7 to 9 points.
SINGLE_COLUMN, DOUBLE_COLUMN = (504, 89), (WIDE, 183)
MOST_BESIDE = 6


def finding(sentence: str) -> None:
    """The boxed sentence that leads a view."""
    st.container(border=True).markdown(plain(sentence))


def link(page: str, label: str, icon: str = "arrow_forward", **query: str) -> None:
    """The link names the run, so that it reopens the same view."""
    path, query = ROOT / "pages" / f"{page}.py", {"run": st.session_state["run"], **query}
    st.page_link(path, label=plain(label), icon=f":material/{icon}:", query_params=query)


def chart(figure: go.Figure, name: str, alt: str, *, clickable: bool = False) -> dict[str, Any]:
    """The figure's toolbar saves it as `name`.svg. A clickable one returns the point clicked, if any."""
    pixels, millimetres = DOUBLE_COLUMN if figure.layout.meta == "wide" else SINGLE_COLUMN
    size = {"width": pixels, "height": figure.layout.height, "scale": millimetres / 25.4 * 96 / pixels}
    config = {
        "displaylogo": False,
        "modeBarButtons": [["toImage", "resetScale2d"]],
        "toImageButtonOptions": {"format": "svg", "filename": name, **size},
    }
    if not clickable:
        st.plotly_chart(figure, key=f"chart-{name}", config=config, alt=alt)
        return {}
    event = st.plotly_chart(
        figure, key=f"chart-{name}", config=config, alt=alt, on_select="rerun", selection_mode="points"
    )
    return dict(next(iter(event["selection"]["points"]), {}))


def beside_confusion(classes: Sequence[str]) -> Sequence[Any]:
    """Two places side by side, unless a confusion matrix of these classes needs the whole width."""
    if len(classes) > MOST_BESIDE:
        return st.container(), st.container()
    return st.columns(2, gap="large")


def numbers(form: str, *columns: str) -> dict[str, Any]:
    """One number format for these columns of a table."""
    return dict.fromkeys(columns, st.column_config.NumberColumn(format=form))


def tabs(key: str, names: list[str]) -> Sequence[Any]:
    """The open one is part of the page's address."""
    return st.tabs(names, key=key, bind="query-params", on_change="rerun")


def lazy_tabs(key: str, views: Mapping[str, Callable[[], None]]) -> None:
    """Tabs of which only the open one is worked out. Its bad input leaves the rest of the page standing."""
    for tab, view in zip(tabs(key, list(views)), views.values(), strict=True):
        if tab.open:
            with tab:
                try:
                    view()
                except DamageError as error:
                    st.error(plain(error))
                except InputError as error:
                    st.info(plain(error))


def grid(rows: pd.DataFrame, columns: Mapping[str, Any] | None = None, **options: Any) -> None:
    """A table under plain headings. `columns` has formats, or None for a column to hide."""
    config: dict[str, Any] = {}
    for name in rows.columns:
        given = (columns or {}).get(name, {})
        config[name] = None if given is None else {**given, "label": heading(name), "help": meaning(name)}
    shown = rows.assign(model=rows["model"].map(title)) if "model" in rows else rows
    st.dataframe(shown, hide_index=True, column_config=config, placeholder="", **options)


def table(rows: pd.DataFrame, name: str, columns: Mapping[str, Any] | None = None) -> None:
    """A `grid` with a button that downloads it."""
    grid(rows, columns, key=f"table-{name}")
    download(rows, name)
