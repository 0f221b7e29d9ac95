"""The comparators' parameters, readable without torch."""

from dataclasses import dataclass

from ...common.settings import setting


@dataclass(kw_only=True, eq=False, repr=False)
class SharedSettings:
    features: int = setting(
        500, "Features kept of each layer, chosen for each class in turn.", (1, 1_000_000), tries=(100, 2000)
    )
    validation_share: float = setting(
        0.1,
        "Share of the training fold that chooses the penalty or the epoch, and the temperature.",
        (0.05, 0.5),
    )


@dataclass(kw_only=True, eq=False, repr=False)
class DenseSettings(SharedSettings):
    """For the methods that do better on fewer features."""

    features: int = setting(
        100, "Features kept of each layer, chosen for each class in turn.", (1, 1_000_000), tries=(500, 2000)
    )


@dataclass(kw_only=True, eq=False, repr=False)
class ElasticNetSettings(SharedSettings):
    l1_ratio: float = setting(0.3, "The share of the penalty that is L1.", (0, 1), tries=(0.1, 0.6))


@dataclass(kw_only=True, eq=False, repr=False)
class SvmSettings(DenseSettings):
    holds_patients = True

    gamma: float = setting(
        0.3, "How fast similarity falls with distance, per feature.", (1e-3, 100), tries=(0.1, 1.0)
    )


@dataclass(kw_only=True, eq=False, repr=False)
class TreeSettings(SharedSettings):
    trees: int = setting(300, "Most trees, or rounds of boosting.", (1, 10_000))
    feature_share: float = setting(
        0.1, "Share of the features that a split may choose from.", (1e-3, 1), tries=(0.03, 0.3)
    )
    layer_masking: float = setting(
        0.5, "Share of the patients who are added again with some layers hidden.", (0, 1)
    )


@dataclass(kw_only=True, eq=False, repr=False)
class XgboostSettings(TreeSettings):
    depth: int = setting(3, "Levels of a tree.", (1, 16), tries=(2, 5))
    learning_rate: float = setting(0.1, "Shrinkage of each round.", (1e-4, 1), tries=(0.05, 0.3))


@dataclass(kw_only=True, eq=False, repr=False)
class DiabloSettings(DenseSettings):
    components: int = setting(6, "Latent components of each layer.", (1, 50), tries=(2, 4, 10))
    kept: int = setting(50, "Features in each component (keepX).", (1, 100_000), tries=(20, 150))
    design: float = setting(
        0.1, "Weight of agreement between layers, against 1 for the labels.", (0, 1), tries=(0.0, 0.5)
    )


@dataclass(kw_only=True, eq=False, repr=False)
class SnfSettings(DenseSettings):
    holds_patients = True

    neighbours: int = setting(
        20, "Neighbours that similarity diffuses through (K).", (1, 200), tries=(10, 40)
    )
    snftool: bool = setting(
        True,
        "As SNFtool does, take the affinity to be a density, and count a patient among her own neighbours.",
        former=lambda stored: False,
    )
    rounds: int = setting(5, "Rounds of cross-diffusion.", (0, 50), tries=(1, 20))


@dataclass(kw_only=True, eq=False, repr=False)
class DeepSettings(DenseSettings):
    width: int = setting(64, "Length of a layer's embedding.", (1, 2048), tries=(32, 128))
    dropout: float = setting(0.5, "Dropout on values and embeddings.", (0, 0.95), tries=(0.2, 0.7))
    layer_masking: float = setting(0.3, "Chance that one of a patient's layers is hidden in a step.", (0, 1))
    class_balance: float = setting(
        0.5, "Extra weight for small classes: 0 is none, 1 evens them out.", (0, 1)
    )
    learning_rate: float = setting(0.002, "Adam's step size.", (1e-6, 1), tries=(0.0005, 0.005))
    weight_decay: float = setting(0.01, "Penalty on the size of the weights.", (0, 1), tries=(0.001, 0.05))
    epochs: int = setting(250, "Most passes over the training patients.", (1, 10_000))
    patience: int = setting(30, "Stop after this many epochs with no better validation loss.", (1, 10_000))


@dataclass(kw_only=True, eq=False, repr=False)
class GraphSettings(DeepSettings):
    holds_patients = True

    degree: int = setting(1, "Mean number of other patients that one is linked to.", (1, 10), tries=(2, 4, 9))
    nearest: bool = setting(
        True,
        "Link each patient faintly to her nearest neighbour too. One threshold alone leaves most with none.",
        former=lambda stored: False,
    )


@dataclass(kw_only=True, eq=False, repr=False)
class MobrcaSettings(DeepSettings):
    features: int = setting(
        200, "Features kept of each layer, chosen for each class in turn.", (1, 1_000_000), tries=(100, 500)
    )
    width: int = setting(16, "Length of a feature's embedding.", (1, 256), tries=(8, 32))
    weight_decay: float = setting(0.0001, "Penalty on the size of the weights.", (0, 1), tries=(0.0, 0.001))
