"""Which features a panel may and must take, and what each costs. Nothing here needs torch."""

import math

import pandas as pd

from ...cohort.cohort import Cohort
from ...cohort.restriction import split_names
from ...cohort.search import find_features
from ...common.errors import InputError
from ...common.wording import listing
from .settings import PanelSettings

FEATURE = ["layer", "feature"]


def candidates(cohort: Cohort, settings: PanelSettings) -> pd.DataFrame:
    """The features that may be chosen, by layer and name, with a `price` and whether each is `required`."""
    known = cohort.graph.nodes["layer"].unique().tolist()
    layers = [_layer(name, known) for name in settings.layers.split(",") if name.strip()] or known
    prices = _prices(settings.prices, known)
    if prices and (unpriced := [name for name in cohort.layers if name in layers and name not in prices]):
        raise InputError(f"Give a price for {listing(unpriced)} too, or limit the panel to the other layers.")
    parts = [
        pd.DataFrame({"layer": name, "feature": layer.values.columns, "price": prices.get(name, 1.0)})
        for name, layer in cohort.layers.items()
    ]
    table = pd.concat(parts).set_index(FEATURE).assign(required=False)
    table = table[table.index.get_level_values("layer").isin(layers)]
    for name in split_names(settings.forbid):
        table = table.drop(_named(cohort, name, known), errors="ignore")
    for name in split_names(settings.require):
        if not (found := [each for each in _named(cohort, name, known) if each in table.index]):
            raise InputError(f"The panel cannot require '{name}': it is not measured, or it is ruled out.")
        table.loc[found[0], "required"] = True
    if table.empty:
        raise InputError("The panel's layers and forbidden markers leave nothing to choose from.")
    if (required := table["required"].sum()) > settings.size:
        raise InputError(f"A panel of {settings.size} cannot hold the {required} markers that it requires.")
    return table


def _named(cohort: Cohort, name: str, layers: list[str]) -> list[tuple[str, str]]:
    """The features of this name, expression first. `LAYER:NAME` is the one in that layer."""
    layer, _, rest = name.partition(":")
    if not (rest and layer.casefold() in map(str.casefold, layers)):
        layer, rest = "", name
    found = find_features(cohort, rest).query("exact")
    if layer:
        found = found[found["layer"] == _layer(layer, layers)]
    return list(found[FEATURE].itertuples(index=False, name=None))


def _layer(name: str, layers: list[str]) -> str:
    for layer in layers:
        if layer.casefold() == name.strip().casefold():
            return layer
    raise InputError(f"There is no layer '{name.strip()}'. The layers are {listing(layers)}.")


def _prices(text: str, layers: list[str]) -> dict[str, float]:
    prices = {}
    for part in filter(str.strip, text.split(",")):
        name, _, number = part.rpartition("=")
        if not (name and 0 < (price := float(pd.to_numeric(number, errors="coerce"))) < math.inf):
            raise InputError(f"Write each price as LAYER=NUMBER, above zero, and not '{part.strip()}'.")
        prices[_layer(name, layers)] = price
    return prices
