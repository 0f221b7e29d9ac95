"""MOGOLA's parameters, readable without torch."""

from dataclasses import dataclass

from ...common.settings import setting

GRAPH_LAYERS = (
    *("gcn-gat-gcn", "gat-gat-gcn", "gat-gcn-gat", "gat-gcn-gcn", "gcn-gat-gat"),
    *("gcn", "gcn-gat", "gcn-gat-gcn-gat", "gcn-gat-gcn-gat-gcn", "linear"),
)


@dataclass(kw_only=True, eq=False, repr=False)
class MogolaSettings:
    holds_patients = True

    features: int = setting(
        500, "Features kept of each layer, chosen for each class in turn.", (1, 1_000_000), tries=(200, 1000)
    )
    neighbours: int = setting(
        5, "Training patients that each patient is linked to (k).", (1, 100), tries=(2, 3, 4, 6, 7, 8, 9, 10)
    )
    width: int = setting(32, "Length of a patient's embedding in each layer.", (1, 1024))
    graph_layers: str = setting(
        "gcn-gat-gcn", "The encoder's layers, in order. Linear uses no graph.", choices=GRAPH_LAYERS
    )
    own_weight: float = setting(
        0.9,
        "A patient's own share in each round of the graph. With 0, as in the paper, it is a neighbour's.",
        (0, 0.99),
        tries=(0.6, 0.8),
        former=lambda stored: 0.0,
    )
    activation: str = setting(
        "leaky-relu",
        "What follows each graph layer.",
        choices=("leaky-relu", "relu"),
        former=lambda stored: "relu",
    )
    identity_start: bool = setting(
        True,
        "Start the first graph layer small, the others at the identity, and the classifier at zero.",
        former=lambda stored: False,
    )
    marker_prior: float = setting(
        0.75,
        "How far features and layers are scaled by how well they mark a class. The paper uses 0.",
        (0, 5),
        former=lambda stored: 0.0,
    )
    gate: bool = setting(True, "Gate each layer's embedding, and weigh it by its confidence.")
    fusion: str = setting(
        "ola",
        "What joins the layers: Omics-Linked Attention, or what the paper compares it with.",
        choices=("ola", "self-attention", "vcdn", "none"),
    )
    heads: int = setting(4, "Heads of the Omics-Linked Attention.", (1, 64))
    memory_units: int = setting(16, "Learnt prototypes that each head attends to.", (2, 1024))
    skip: bool = setting(False, "Add the patient's own values to her graph embedding. The paper does not.")
    attention_residual: bool = setting(False, "Add the attention's input to its output. The paper does not.")
    noisy_views: int = setting(
        8,
        "Noisy embeddings of each patient that the fusion trains on. With 0, as in the paper, it trains on "
        "clean ones.",
        (0, 256),
    )
    confidence_weight: float = setting(
        1.0, "Weight of the gating and confidence loss (λ₁).", (0, 1000), tries=(0.01, 0.1, 10.0, 100.0)
    )
    fusion_weight: float = setting(
        1.0, "Weight of the final classifier's loss (λ₂).", (0.001, 1000), tries=(0.01, 0.1, 10.0, 100.0)
    )
    layer_masking: float = setting(
        0.5, "Chance that one of a patient's layers is hidden in a fusion step. The paper hides none.", (0, 1)
    )
    input_dropout: float = setting(
        0.4, "Share of values hidden in a training step. The paper hides none.", (0, 0.95)
    )
    dropout: float = setting(0.05, "Dropout after each graph layer.", (0, 0.95))
    class_balance: float = setting(
        1.0, "Extra weight for small classes: 0 is none, 1 evens the classes out.", (0, 1)
    )
    learning_rate: float = setting(0.01, "Adam's step size in the first stage.", (1e-6, 1))
    weight_decay: float = setting(
        0.03, "Penalty on the weights in the first stage.", (0, 1), tries=(0.01, 0.1)
    )
    fusion_rate: float = setting(
        0.014,
        "Adam's step size in the second stage.",
        (1e-6, 1),
        former=lambda stored: stored["learning_rate"],
    )
    fusion_decay: float = setting(
        0.001,
        "Penalty on the size of the weights in the second stage.",
        (0, 1),
        former=lambda stored: stored["weight_decay"],
    )
    averaging: float = setting(
        0.9, "Memory of the moving average of the weights. The paper uses none.", (0, 0.999)
    )
    epochs: int = setting(70, "Most passes over the training patients in each stage.", (1, 10_000))
    inner_folds: int = setting(
        4,
        "Folds inside the training fold that set the temperature. With 0, a validation split sets it and "
        "chooses the epoch.",
        (0, 20),
        former=lambda stored: 0,
    )
    patience: int = setting(
        25,
        "With no inner folds, stop a stage after this many epochs with no better validation loss.",
        (1, 10_000),
    )
    validation_share: float = setting(
        0.1, "With no inner folds, the share of the training fold that is the validation split.", (0.05, 0.5)
    )
