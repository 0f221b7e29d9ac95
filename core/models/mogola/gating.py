"""MOGOLA's equations 7 to 9 and 21 to 25: the feature gate and true-class-probability confidence."""

from torch import Tensor, nn
from torch.nn.functional import cross_entropy


class ConfidenceGate(nn.Module):
    """g(σ(l(Z)) ⊙ Z) ⊙ (t(Z) · Z) for one layer's [patients, width] embeddings Z.

    The paper leaves g open. Here it is affine and starts at one, so the product starts as t(Z) · Z
    and not as a square that has lost Z's sign.
    """

    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.gate = nn.Sequential(nn.Linear(width, width), nn.Sigmoid())
        self.gated = nn.Linear(width, width)
        nn.init.zeros_(self.gated.weight)
        nn.init.ones_(self.gated.bias)
        self.confidence = nn.Sequential(nn.Linear(width, 1), nn.Sigmoid())
        self.classifier = nn.Linear(width, classes)

    def forward(self, embedding: Tensor) -> Tensor:
        return self.gated(self.gate(embedding) * embedding) * (self.confidence(embedding) * embedding)

    def loss(self, embedding: Tensor, truth: Tensor, weights: Tensor) -> Tensor:
        """Each patient's cross-entropy, plus t(Z)'s squared error against her true class's probability."""
        logits = self.classifier(embedding)
        true_class_probability = logits.detach().softmax(dim=1).gather(1, truth[:, None])
        error = (self.confidence(embedding) - true_class_probability).square().squeeze(1)
        return cross_entropy(logits, truth, weights, reduction="none") + error
