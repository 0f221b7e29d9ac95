"""The models on offer. A model's code, and with it torch, is loaded only when the model is used."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..errors import InputError, listing
from ..settings import Setting, settings_of

if TYPE_CHECKING:
    from .base import Model


@dataclass(frozen=True)
class Entry:
    """`estimator` and `settings` are `module:Class` within this package, and may be the same class.

    `cost` is the rough time of a fit against the stack's, for estimating a run's time left.
    """

    title: str
    summary: str
    estimator: str
    settings: str
    cost: float


# Runs train their models in this order, so the quick ones come first.
MODELS = {
    "stack": Entry(
        "Stack",
        "Linear and kernel experts for each layer, weighed by a combiner.",
        "stack.model:Stack",
        "stack.settings:StackSettings",
        cost=1.5,
    ),
    "logistic": Entry(
        "Logistic regression",
        "A linear model on all features: the baseline to beat.",
        "logistic.model:Logistic",
        "logistic.settings:LogisticSettings",
        cost=0.8,
    ),
    "gcoanet": Entry(
        "GCOA-Net",
        "Passes messages between genes and their regulators, and explains itself with a subnetwork.",
        "gcoanet.model:GcoaNet",
        "gcoanet.settings:GcoaNetSettings",
        cost=5,
    ),
    "mogola": Entry(
        "MOGOLA",
        "Learns from similar patients in each layer, and joins the layers by confidence and attention.",
        "mogola.model:Mogola",
        "mogola.settings:MogolaSettings",
        cost=2,
    ),
}


MAIN_MODELS = ("stack", "logistic", "gcoanet", "mogola")
# A study names each variant of a model after it, as in "mogola: no gate".
VARIANT = ": "


def base_model(model: str) -> str:
    return model.partition(VARIANT)[0]


def entry(model: str) -> Entry:
    if (model := base_model(model)) not in MODELS:
        raise InputError(f"There is no model '{model}'. The models are {listing(MODELS, len(MODELS))}.")
    return MODELS[model]


def title(model: str) -> str:
    base = base_model(model)
    return MODELS[base].title + model.removeprefix(base) if base in MODELS else model


def estimator(model: str) -> "type[Model]":
    return _load(entry(model).estimator)


def model_settings(model: str) -> dict[str, Setting]:
    return settings_of(_load(entry(model).settings))


def _load(path: str) -> Any:
    module, name = path.split(":")
    return getattr(import_module(f".{module}", __package__), name)
