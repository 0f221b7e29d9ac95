"""The controls for reading files of measurements, and the questions that an unclear file raises."""

from dataclasses import replace
from pathlib import Path

import streamlit as st

from core.common.errors import AmbiguityError
from core.common.settings import settings_of
from core.importing.grid import Grid
from core.importing.proposals import propose_layers
from core.importing.reading import read_layer
from core.importing.request import AUTO, LayerRequest

from .controls import controls
from .memory import remembered
from .text import plain


def layer_forms(paths: list[Path]) -> dict[str, LayerRequest]:
    """Each layer as the user wants it read, under the prefix of its widgets' keys."""
    layers = {}
    for proposed in remembered("proposed", paths, lambda: propose_layers(paths)):
        owner, first = f"layer-{proposed.name}-{proposed.files[0].name}", proposed.files[0].name
        files = first if len(proposed.files) == 1 else f"{first} and {len(proposed.files) - 1:,} more"
        with st.expander(plain(f"Change how {proposed.name} is read ({files})"), icon=":material/tune:"):
            name = st.text_input(
                "Layer name", proposed.name, key=f"{owner}-name", persist_state="session", width=300
            ).strip()
            values = controls(owner, settings_of(LayerRequest))
        values["part"] = values["part"] or proposed.part
        layers[owner] = replace(proposed, name=name, **values)
    return layers


def read_once(request: LayerRequest) -> Grid:
    """Choices that are made after the parsing do not make a file be parsed again."""
    parsed = replace(request, kind=AUTO, scale=AUTO, orientation=AUTO, blanks=AUTO)
    return remembered(f"grid-{request.files[0].name}-{request.part}", parsed, lambda: read_layer(parsed))


def ask(error: AmbiguityError, layers: dict[str, LayerRequest], otherwise: str) -> None:
    """The answer goes into the widget that settles it: a layer's, or one whose prefix is `otherwise`."""
    owner = next((owner for owner, layer in layers.items() if layer.name == error.layer), otherwise)
    st.info(plain(error.question), icon=":material/help:")
    with st.container(horizontal=True):
        for choice in error.choices:
            answer = {f"{owner}-{error.option}": choice}
            st.button(plain(choice), key=f"answer-{choice}", on_click=st.session_state.update, args=[answer])
