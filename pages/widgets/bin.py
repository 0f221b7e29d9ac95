"""Deleting, undoing that, and emptying the bin.

Each button's key names its object. Otherwise the second click of a double click would reach the next object.
"""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import streamlit as st

from core.common.errors import InputError
from core.common.wording import listing
from core.io.bin import Binned, list_bin
from core.runs.deleting import empty_bin, restore, users_notice
from core.runs.folder import DeletedError

from .text import plain

UNDO_TIME = timedelta(minutes=1)


def delete_button(identity: str, about: str, delete: Callable[[], object]) -> None:
    """`about` names what is deleted."""
    with st.popover("Delete", icon=":material/delete:", key=f"delete-{identity}"):
        st.markdown(plain(about))
        st.button("Move to the bin", type="primary", key=f"bin-{identity}", on_click=_do, args=[delete])


def offer_undo() -> None:
    """For what was deleted a moment ago."""
    for item in list_bin()[:1]:
        if datetime.now(UTC) - item.deleted < UNDO_TIME:
            st.caption(plain(f"The {item.kind} '{item.name}' is in the bin."))
            st.button(
                "Undo", key=f"undo-{item.path.stem}", icon=":material/undo:", on_click=_restore, args=[item]
            )


def show_bin() -> None:
    if not (items := list_bin()):
        st.info("The bin is empty. Deleted runs and cohorts wait here until you empty it.")
        return
    shown = hash(tuple(item.path for item in items))
    with st.popover("Empty the bin", icon=":material/delete_forever:", key=f"empty-{shown}"):
        st.markdown(plain(f"This removes {listing((item.name for item in items), 20)}. It cannot be undone."))
        st.button(
            "Delete for good", type="primary", key=f"emptying-{shown}", on_click=empty_bin, args=[items]
        )
    for item in items:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            users = users_notice(item.cohort_id) if item.kind == "cohort" else ""
            about = f"A {item.kind}, deleted on {item.deleted.astimezone():%Y-%m-%d at %H:%M}. {users}"
            st.markdown(f"**{plain(item.name)}**  \n{plain(about)}", width="stretch")
            st.button("Restore", key=f"restore-{item.path.stem}", on_click=_restore, args=[item])


def _restore(item: Binned) -> None:
    def bring_back() -> None:
        name = restore(item)
        st.toast(plain(f"The {item.kind} is back, as '{name}'."))
        if item.kind == "cohort" or item.cohort_id:  # A damaged run cannot be chosen.
            st.session_state[item.kind] = name

    _do(bring_back)


def _do(action: Callable[[], object]) -> None:
    try:
        with suppress(DeletedError):
            action()
    except InputError as error:
        st.toast(plain(error))
