"""Widgets made from declared settings, and the options of those that keep their value."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from core.settings import Setting

from .text import plain


def linked(key: str) -> dict[str, Any]:
    """For a choice that is part of the page's address, and is kept from page to page."""
    return {"key": key, "bind": "query-params", "persist_state": "session"}


def choose(label: str, key: str, options: Sequence[str], default: str = "", **details: Any) -> str:
    """A choice that the address always names. `st.session_state[key]` holds it once one is made.

    Streamlit's own binding leaves a default out of the address, and ours change as runs and models finish.
    """
    state, box, written = st.session_state, f"{key}-box", f"{key}-written"
    if (asked := st.query_params.get(key)) and asked != state.get(written):
        state[key] = asked
        if asked not in options:
            st.toast(plain(f"The link names a {label.lower()} that is not here: '{asked}'."))
    state[box] = next(each for each in (state.get(key), default, options[0]) if each in options)
    chosen = st.selectbox(
        label, options, key=box, on_change=lambda: state.update({key: state[box]}), **details
    )
    if asked != chosen:
        st.query_params[key] = chosen
    state[written] = chosen
    return chosen


def controls(owner: str, settings: dict[str, Setting]) -> dict[str, Any]:
    """A grid of widgets, whose keys are `owner-name`."""
    values, columns = {}, st.columns(3)
    for place, (name, declared) in enumerate(settings.items()):
        with columns[place % len(columns)]:
            values[name] = control(owner, name, declared)
    return values


def control(owner: str, name: str, declared: Setting) -> Any:
    label, kind = name.replace("_", " ").capitalize(), type(declared.default)
    shared: dict[str, Any] = {"help": declared.help, "key": f"{owner}-{name}", "persist_state": "session"}
    if declared.choices:
        return st.selectbox(label, declared.choices, declared.choices.index(declared.default), **shared)
    if declared.bounds:
        low, high = map(kind, declared.bounds)
        steps: dict[str, Any] = {"format": "%g", "step": declared.default / 2 or 0.1} if kind is float else {}
        return st.number_input(label, low, high, declared.default, **steps, **shared)
    return (st.toggle if kind is bool else st.text_input)(label, declared.default, **shared)
