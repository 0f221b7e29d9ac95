"""MOGOLA's equations 7 to 9 and 21 to 25: the feature gate and true-class-probability confidence."""

from torch import Tensor, nn

from ..blocks import Confidence


class ConfidenceGate(Confidence):
    """g(σ(l(Z)) ⊙ Z) ⊙ (t(Z) · Z) for one layer's [patients, width] embeddings Z.

    The paper leaves g open. Here it is affine and starts at one, so the product starts as t(Z) · Z
    and not as a square that has lost Z's sign.
    """

    def __init__(self, width: int, classes: int) -> None:
        gate, gated = nn.Sequential(nn.Linear(width, width), nn.Sigmoid()), nn.Linear(width, width)
        super().__init__(width, classes)
        self.gate, self.gated = gate, gated
        nn.init.zeros_(gated.weight)
        nn.init.ones_(gated.bias)

    def forward(self, embedding: Tensor) -> Tensor:
        return self.gated(self.gate(embedding) * embedding) * (self.confidence(embedding) * embedding)
