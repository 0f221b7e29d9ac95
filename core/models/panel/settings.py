"""The panel's parameters, readable without torch."""

from dataclasses import dataclass

from ...common.settings import setting


@dataclass(kw_only=True, eq=False, repr=False)
class PanelSettings:
    size: int = setting(10, "Markers in the panel.", (1, 500))
    layers: str = setting("", "Take markers only from these layers, separated by commas.")
    prices: str = setting("", "What one marker of each layer costs, as in mrna=1, methylation=3.")
    require: str = setting("", "Markers that the panel must have, as in ESR1, methylation:ERBB2.")
    forbid: str = setting("", "Markers that the panel must not have. A gene stands for all its layers.")
    penalty: float = setting(
        12.0,
        "How far the coefficients are drawn towards zero, as a number of patients.",
        (1e-3, 1e6),
        tries=(3.0, 40.0),
    )
    inner_folds: int = setting(4, "Folds inside the training fold that set the temperature.", (2, 20))
