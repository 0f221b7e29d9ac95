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
    gate: bool = setting(True, "Gate each layer's embedding, and weigh it by its confidence.")
    fusion: str = setting(
        "ola",
        "What joins the layers: Omics-Linked Attention, or what the paper compares it with.",
        choices=("ola", "self-attention", "vcdn", "none"),
    )
    heads: int = setting(4, "Heads of the Omics-Linked Attention.", (1, 64))
    memory_units: int = setting(16, "Learnt prototypes that each head attends to.", (2, 1024))
    skip: bool = setting(True, "Add the patient's own values to her graph embedding. The paper does not.")
    attention_residual: bool = setting(True, "Add the attention's input to its output. The paper does not.")
    noisy_views: int = setting(
        16,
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
        0.3, "Chance that one of a patient's layers is hidden in a fusion step. The paper hides none.", (0, 1)
    )
    input_dropout: float = setting(
        0.5, "Share of values hidden in a training step. The paper hides none.", (0, 0.95)
    )
    dropout: float = setting(0.5, "Dropout after each graph layer.", (0, 0.95))
    class_balance: float = setting(
        0.5, "Extra weight for small classes: 0 is none, 1 evens the classes out.", (0, 1)
    )
    learning_rate: float = setting(0.002, "Adam's step size.", (1e-6, 1))
    weight_decay: float = setting(0.05, "Penalty on the size of the weights.", (0, 1), tries=(0.01, 0.2))
    averaging: float = setting(
        0.8, "Memory of the moving average of the weights. The paper uses none.", (0, 0.999)
    )
    epochs: int = setting(250, "Most passes over the training patients in each stage.", (1, 10_000))
    patience: int = setting(
        25, "Stop a stage after this many epochs with no better validation loss.", (1, 10_000)
    )
    validation_share: float = setting(
        0.1, "Share of the training fold that chooses the epoch and the temperature.", (0.05, 0.5)
    )
