"""Widgets made from declared settings, and the options of those that keep their value."""

import uuid
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from core.common.settings import Setting, options_of

from .address import asked_for, write_address
from .errors import showing_errors
from .memory import remembered
from .text import plain


def linked(key: str) -> dict[str, Any]:
    """For a choice that is part of the page's address, and is kept from page to page."""
    return {"key": key, "bind": "query-params", "persist_state": "session"}


def choose(label: str, key: str, options: Sequence[str], default: str = "", **details: Any) -> str:
    """A choice that the address always names. `st.session_state[key]` holds it once one is made.

    Streamlit's own binding leaves a default out of the address, and ours change as runs and models finish.
    """
    state, edition = st.session_state, f"{key}-edition"
    if asked := asked_for(key):
        state[key] = asked
        if asked not in options:
            st.toast(plain(f"The link names a {label.lower()} that is not here: '{asked}'."))
    chosen: str = next(each for each in (state.get(key, default), default, options[0]) if each in options)
    # A choice that was not made in the box gets a new box. A busy browser goes on reporting the old box's
    # value for a moment, which would be taken for the user's choosing it again.
    if _shown().get(f"{key}-box-{state.setdefault(edition, 0)}", chosen) != chosen:
        state[edition] += 1
    box = f"{key}-box-{state[edition]}"
    _shown()[box] = chosen
    st.selectbox(
        label, options, options.index(chosen), key=box, on_change=_take_choice, args=(key, box), **details
    )
    write_address(key, chosen)
    return chosen


def controls(owner: str, settings: dict[str, Setting]) -> dict[str, Any]:
    """A grid of widgets, whose keys are `owner-name`."""
    values, columns = {}, st.columns(3)
    for place, (name, declared) in enumerate(settings.items()):
        with columns[place % len(columns)]:
            values[name] = control(owner, name, declared)
    return values


def control(owner: str, name: str, declared: Setting) -> Any:
    """A number out of range is flagged, and returned as typed, so that whatever uses it refuses it."""
    label, kind = name.replace("_", " ").capitalize(), type(declared.default)
    shared: dict[str, Any] = {"help": declared.help, "key": f"{owner}-{name}", "persist_state": "session"}
    if declared.choices:
        return st.selectbox(label, declared.choices, declared.choices.index(declared.default), **shared)
    if declared.bounds:
        step = 1 if kind is int else declared.default / 2 or 0.1
        value = _number_box(label, declared.default, step, **shared)
        with showing_errors():
            declared.check(label, value)
        return value
    return (st.toggle if kind is bool else st.text_input)(label, declared.default, **shared)


def number(
    label: str, bounds: tuple[float, float], default: float | None, step: float, **details: Any
) -> Any:
    """A number that a view follows; whole if the step is. Out of range, it ends the view with a message."""
    value = _number_box(plain(label), default, step, **details | linked(details["key"]))
    if value is not None:
        Setting(step, "", bounds).check(label, value)
    return value


def table_option(table: Callable[..., object], name: str, step: float = 1, **details: Any) -> Any:
    """A switch or a number for one of a table's options, as the table declares it."""
    declared = options_of(table)[name]
    label = declared.label or name.replace("_", " ").capitalize()
    details |= {"help": declared.help, "key": name}
    if declared.bounds:
        return number(label, declared.bounds, declared.default, step, **details)
    return st.toggle(label, declared.default, **details | linked(name))


def kept_editor(rows: pd.DataFrame, key: str, **details: Any) -> pd.DataFrame:
    """An editable table whose edits outlast a look at another tab or page, as long as `rows` are the same."""
    kept = remembered(
        f"{key}-edits", rows.to_csv(), lambda: {"start": rows, "edited": rows, "id": uuid.uuid4()}
    )
    widget = f"{key}-{kept['id']}"
    if widget not in st.session_state:
        kept["start"] = kept["edited"]
    kept["edited"] = st.data_editor(kept["start"], key=widget, hide_index=True, **details)
    return kept["edited"]


def _take_choice(key: str, box: str) -> None:
    """Streamlit forgets a box that has left the page, and then takes any late report of it for a change."""
    if (value := st.session_state[box]) != _shown()[box]:
        st.session_state[key] = _shown()[box] = value


def _shown() -> dict[str, str]:
    """What each box of a `choose` last showed."""
    return st.session_state.setdefault("boxes-shown", {})


def _number_box(label: str, default: float | None, step: float, **details: Any) -> Any:
    """It has no bounds, since the browser would keep the last good value in place of one outside them."""
    start = None if default is None else float(default)
    value = st.number_input(label, value=start, step=float(step), format="%.10g", **details)
    if value is not None and isinstance(step, int) and value.is_integer():
        return int(value)
    return value
