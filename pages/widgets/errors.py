"""Errors that the user can mend, as a message in place of a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from core.common.errors import AmbiguityError, user_message

from .text import in_app


def show_error(error: Exception) -> bool:
    """Whether the error had a message for the user, which is then shown."""
    if (message := user_message(error)) is not None:
        st.error(in_app(error.question if isinstance(error, AmbiguityError) else message))
    return message is not None


@contextmanager
def showing_errors() -> Iterator[None]:
    """Such an error ends the block, and leaves the rest of the page standing."""
    try:
        yield
    except Exception as error:
        if not show_error(error):
            raise
