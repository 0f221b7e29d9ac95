"""Choices that the page's address names.

A busy browser goes on reporting the address that it had a moment ago. So while the user stays on a page,
a value that the app itself has written there is not taken for a new choice.
"""

import streamlit as st


def enter_page(title: str) -> None:
    """On another page, as after Back, an earlier value counts again."""
    if st.session_state.get("address-page") != title:
        st.session_state["address-page"] = title
        for values in _written().values():
            del values[:-1]


def asked_for(key: str) -> str:
    """The value that a link or a bookmark has just brought, if any."""
    value = st.query_params.get(key, "")
    return "" if value in _written().get(key, ()) else value


def write_address(key: str, value: str) -> None:
    """An empty value is left out."""
    if not value:
        st.query_params.pop(key, None)
    elif st.query_params.get(key) != value:
        st.query_params[key] = value
    _written()[key] = [*(each for each in _written().get(key, ()) if each != value), value]


def _written() -> dict[str, list[str]]:
    return st.session_state.setdefault("address-written", {})
