"""Logistic regression's parameters, readable without torch."""

from dataclasses import dataclass

from ...common.settings import setting


@dataclass(kw_only=True, eq=False, repr=False)
class LogisticSettings:
    features: int = setting(
        0,
        "Features kept of all layers together, chosen for each class in turn. With 0 the inner folds choose "
        "how many.",
        (0, 1_000_000),
        former=lambda stored: 1_000_000,
    )
    penalty: float = setting(
        0.0,
        "Strength of the L2 penalty (1/C). With 0 the inner folds choose it.",
        (0, 1e6),
        tries=(1.0, 10.0, 100.0, 1000.0),
    )
    inner_folds: int = setting(
        5, "Folds inside the training fold that choose the penalty and the temperature.", (2, 20)
    )
