"""Keep names from users' files as text."""

import re

from core.common.settings import settings_of
from core.importing.request import ImportRequest, LayerRequest

_CONTROLS = {
    name.replace("_", "-"): f"the setting “{name.replace('_', ' ').capitalize()}”"
    for name in (*settings_of(LayerRequest), *settings_of(ImportRequest))
} | {
    "align": "the switch “Align the cohort to the training one”",
    "by-rank": "the switch “Call by rank”",
    "batch": "the box “Batch”",
    "keep-label-like": "the expert setting “Keep label like”",
}
_OPTION = re.compile(rf"(?<![\w'-])(?:the )?--({'|'.join(_CONTROLS)})(?![\w-])")


def plain(text: object) -> str:
    """Escape text for wherever Streamlit reads Markdown, which would load an image from any address."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))


def name_controls(text: str) -> str:
    """A message with the page's controls in place of the command line's options."""
    return _OPTION.sub(lambda option: _CONTROLS[option[1]], text)


def in_app(message: object) -> str:
    """A message or a note as a page shows it."""
    return plain(name_controls(str(message)))
