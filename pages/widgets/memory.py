"""Slow results that are kept until their input changes."""

from collections.abc import Callable

import streamlit as st


def remembered[T](slot: str, inputs: object, compute: Callable[[], T]) -> T:
    """The slot's last result if `inputs` are equal to the last ones. It is private to this browser tab."""
    memory = st.session_state.setdefault("remembered", {})
    if slot not in memory or memory[slot][0] != inputs:
        memory.pop(slot, None)
        memory[slot] = inputs, compute()
    return memory[slot][1]
