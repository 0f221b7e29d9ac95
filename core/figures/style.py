"""Colours and layout that every figure shares."""

import html
from collections.abc import Sequence

import plotly.graph_objects as go

from ..models.registry import MODELS, base_model

# Okabe and Ito's palette for classes, then Paul Tol's muted one; both suit colour-blind readers.
_CLASSES = (
    "#D55E00",
    "#CC79A7",
    "#0072B2",
    "#56B4E9",
    "#009E73",
    "#E69F00",
    "#F0E442",
    "#882255",
    "#44AA99",
    "#999933",
)
_MODELS = ("#4477AA", "#8C8C8C", "#EE6677", "#228833", "#CCBB44", "#66CCEE", "#AA3377")
# Every computer and journal has this, so a saved figure looks as it did.
FONT_FAMILY = "Arial, Helvetica, sans-serif"
WIDE = 820
GREY, BLUE = "#8C8C8C", "#3F88C5"
HIGH, LOW = "#E66100", BLUE
DIRECTIONS = {"high": HIGH, "low": LOW, "varies": GREY}


def class_colour(name: str, classes: Sequence[str]) -> str:
    return _CLASSES[classes.index(name) % len(_CLASSES)]


def model_colour(model: str) -> str:
    base = base_model(model)
    return _MODELS[list(MODELS).index(base) % len(_MODELS)] if base in MODELS else GREY


def faded(colour: str, opacity: float) -> str:
    """The colour, partly transparent."""
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity})"


def text(name: object) -> str:
    """A name from a user's file, safe from Plotly's reading of HTML."""
    return html.escape(str(name), quote=False)


def new_figure(x: str = "", y: str = "", height: int = 400, *, wide: bool = False) -> go.Figure:
    """An empty figure with axis titles. It has no template, so it takes the page's light or dark theme.

    A `wide` one is saved across two columns of a journal.
    """
    layout = {
        "meta": "wide" if wide else "",
        "template": {},
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 40, "b": 10},
        "font": {"size": 14, "family": FONT_FAMILY},
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom", "font": {"size": 14}},
        "xaxis": {"title": {"text": x}, "automargin": True, "tickfont": {"size": 13}},
        "yaxis": {"title": {"text": y}, "automargin": True, "tickfont": {"size": 13}},
    }
    return go.Figure(layout=layout)


def legend_below_curves(figure: go.Figure, *, right: bool = False) -> None:
    """For curves that hug the top: above them, a wrapped legend would squeeze a narrow figure."""
    corner = {"x": 0.98, "xanchor": "right"} if right else {"x": 0.02}
    figure.update_layout(legend={"orientation": "v", "y": 0.02, **corner}, margin_t=10)


def named_ticks(names: Sequence[object]) -> dict[str, object]:
    """Labels for the positions 0, 1, ... Unlike categories, they may repeat or look like numbers."""
    return {
        "tickmode": "array",
        "tickvals": list(range(len(names))),
        "ticktext": [text(name) for name in names],
        "zeroline": False,
        "ticklabeloverflow": "allow",
    }
