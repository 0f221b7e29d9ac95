"""GCOA-Net's parameters, readable without torch."""

from dataclasses import dataclass

from ...common.settings import setting
from ...kinds.methylation import CPG_GENE
from ...kinds.mirna import MIRNA_GENE


@dataclass(kw_only=True, eq=False, repr=False)
class GcoaNetSettings:
    genes: int = setting(
        600,
        "Genes kept, chosen for each class in turn. Their regulators come along.",
        (1, 1_000_000),
        tries=(200, 1500),
    )
    other_features: int = setting(
        300, "Features kept of each other layer on their own merit.", (1, 1_000_000)
    )
    regulators: int = setting(
        2, "Regulators that each kept gene brings from each layer, best first.", (0, 1000)
    )
    width: int = setting(16, "Length of a node's embedding.", (1, 256))
    depth: int = setting(2, "Rounds of message passing.", (0, 4), tries=(1, 3))
    edges: str = setting(
        "all",
        "Which edges carry messages, beside any gene–gene links. Rewired ones keep each node's degree, as a "
        "control.",
        choices=("all", CPG_GENE, MIRNA_GENE, "gene-gene", "rewired"),
    )
    support: bool = setting(
        True,
        "Weight edges by whether the training patients bear them out, and add the gene–gene links that they "
        "do. The paper weights its edges alike.",
        former=lambda stored: False,
    )
    activation: str = setting(
        "tanh",
        "What follows each round. Unlike relu, tanh keeps the sign of a value.",
        choices=("tanh", "relu"),
    )
    bias: bool = setting(
        True,
        "Add a constant in each round, which the paper does not. Without it, calls are less accurate, "
        "but hold up better on noisy or sparse data.",
        former=lambda stored: True,
    )
    node_identity: bool = setting(
        True, "Give each node its own embedding and attention offset. The paper's nodes share their layer's."
    )
    marker_prior: float = setting(
        2.0,
        "How far attention starts on the genes that best separate a class; other nodes get half. The paper "
        "uses 0.",
        (0, 5),
    )
    scaled_readout: bool = setting(
        True,
        "Scale each layer's pool by the root of its size, and start W₀ at the identity. The paper does "
        "neither.",
    )
    graph_penalty: float = setting(
        0.001, "Weight of the penalty on differences across edges (λ).", (0, 1000), tries=(0.0, 0.01, 0.1)
    )
    layer_masking: float = setting(
        0.9, "Chance that one of a patient's layers is hidden in a training step.", (0, 1)
    )
    input_dropout: float = setting(
        0.3,
        "Share of node values hidden in a training step. The paper hides none.",
        (0, 0.95),
        tries=(0.1, 0.5),
    )
    dropout: float = setting(0.0, "Dropout before the classifier.", (0, 0.95))
    class_balance: float = setting(
        1.0, "Extra weight for small classes: 0 is none, 1 evens the classes out.", (0, 1)
    )
    learning_rate: float = setting(0.003, "Adam's step size.", (1e-6, 1), tries=(0.001, 0.01))
    weight_decay: float = setting(0.0, "Penalty on the size of the weights.", (0, 1))
    averaging: float = setting(
        0.9, "Memory of the moving average of the weights. The paper uses none.", (0, 0.999)
    )
    batch_size: int = setting(32, "Patients in one training step.", (1, 4096))
    epochs: int = setting(40, "Most passes over the training patients.", (1, 10_000))
    effort: int = setting(
        45,
        "With inner folds, the passes over a cohort of one batch. One of n batches takes this many over √n.",
        (1, 10_000),
        tries=(30, 70),
        former=lambda stored: stored["epochs"],
    )
    inner_folds: int = setting(
        4,
        "Folds inside the training fold that set the temperature. With 0, a validation split sets it and "
        "chooses the epoch.",
        (0, 20),
        former=lambda stored: 0,
    )
    patience: int = setting(
        8, "With no inner folds, stop after this many epochs with no better validation loss.", (1, 10_000)
    )
    validation_share: float = setting(
        0.1, "With no inner folds, the share of the training fold that is the validation split.", (0.05, 0.5)
    )
