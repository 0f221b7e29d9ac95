"""The controls for reading files of measurements, and the questions that an unclear file raises."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import streamlit as st

from core.common.errors import AmbiguityError
from core.common.settings import settings_of
from core.common.wording import listing
from core.importing.grid import Grid
from core.importing.proposals import propose_layers, skipped_parts
from core.importing.reading import read_layer
from core.importing.request import ASK, AUTO, LayerRequest

from .controls import controls
from .memory import remembered
from .text import in_app, plain


def layer_forms(paths: list[Path]) -> dict[str, LayerRequest]:
    """Each layer as the user wants it read, under the prefix of its widgets' keys."""
    layers = {}
    proposals, skipped = remembered("proposed", paths, lambda: (propose_layers(paths), skipped_parts(paths)))
    for proposed in proposals:
        owner, first = f"layer-{proposed.name}-{fingerprint(proposed.files)}", proposed.files[0].name
        files = first if len(proposed.files) == 1 else f"{first} and {len(proposed.files) - 1:,} more"
        with st.expander(plain(f"Change how {proposed.name} is read ({files})"), icon=":material/tune:"):
            with st.container(horizontal=True, vertical_alignment="bottom"):
                name = st.text_input(
                    "Layer name", proposed.name, key=f"{owner}-name", persist_state="session", width=300
                ).strip()
                used = len(proposals) == 1 or st.toggle(
                    "Use this layer", True, key=f"{owner}-used", persist_state="session"
                )
            values = controls(owner, settings_of(LayerRequest))
        values["part"] = values["part"] or proposed.part
        if used:
            layers[owner] = replace(proposed, name=name, **values)
    if skipped:
        st.caption(plain(f"Skipped, as neither measurements nor labels: {listing(skipped)}."))
    return layers


def fingerprint(paths: Sequence[Path]) -> str:
    """Part of a widget's key, so that what was chosen for one file does not stick to the next."""
    if not paths:
        return ""
    with paths[0].open("rb") as file:
        return f"{paths[0].name}-{paths[0].stat().st_size}-{zlib.crc32(file.read(2**16))}"


def read_once(request: LayerRequest) -> Grid:
    """Choices that are made after the parsing do not make a file be parsed again."""
    parsed = replace(
        request,
        kind=AUTO,
        scale=AUTO,
        orientation=AUTO,
        blanks=AUTO,
        zeros=AUTO,
        numbered=AUTO,
        odd_samples=ASK,
    )
    return remembered(f"grid-{request.files[0].name}-{request.part}", parsed, lambda: read_layer(parsed))


def ask(error: AmbiguityError, layers: Mapping[str, LayerRequest], otherwise: str) -> None:
    """The answer goes into the widget that settles it: a layer's, or one whose prefix is `otherwise`."""
    owner = next((owner for owner, layer in layers.items() if layer.name == error.layer), otherwise)
    st.info(in_app(error.question), icon=":material/help:")
    with st.container(horizontal=True):
        for choice in error.choices:
            answer = {f"{owner}-{error.option}": choice}
            st.button(plain(choice), key=f"answer-{choice}", on_click=st.session_state.update, args=[answer])
