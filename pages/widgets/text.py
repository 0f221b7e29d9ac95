"""Keep names from users' files as text."""

import re


def plain(text: object) -> str:
    """Escape text for wherever Streamlit reads Markdown, which would load an image from any address."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))
