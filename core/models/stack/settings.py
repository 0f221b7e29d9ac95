"""The stack's parameters, readable without torch."""

from dataclasses import dataclass

from ...common.settings import setting


@dataclass(kw_only=True, eq=False, repr=False)
class StackSettings:
    holds_patients = True

    features: int = setting(
        1500,
        "Features kept of each layer, chosen for each class in turn.",
        (1, 1_000_000),
        tries=(100, 500, 5000),
    )
    linear_penalty: float = setting(
        100.0, "Strength of the linear experts' L2 penalty (1/C).", (1e-3, 1e6), tries=(10.0, 30.0, 300.0)
    )
    kernel_gamma: float = setting(
        0.25, "How fast the kernel experts' similarity falls with distance.", (1e-3, 100), tries=(0.1, 0.6)
    )
    class_padding: int = setting(
        30,
        "Each class weighs as if it had this many more patients, so that a small one is not passed over.",
        (0, 1_000_000),
        former=lambda stored: 0,
    )
    inner_folds: int = setting(
        5, "Folds inside the training fold that score patients for the combiner.", (2, 20)
    )
