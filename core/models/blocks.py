"""Blocks that MOGOLA and the comparators share."""

import math
from collections.abc import Sequence
from itertools import combinations

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

MOST_CROSS_TERMS = 1024


class SelfAttention(nn.Module):
    """Attention among a patient's layers. It takes and gives [patients, layers × width]."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.width = width
        self.attention = nn.MultiheadAttention(width, math.gcd(width, heads), batch_first=True)

    def forward(self, joined: Tensor, present: Tensor) -> Tensor:
        layers = joined.unflatten(1, (-1, self.width))
        absent = ~present & present.any(dim=1, keepdim=True)
        attended = self.attention(layers, layers, layers, key_padding_mask=absent, need_weights=False)[0]
        return (attended * present[:, :, None]).flatten(1)


class Vcdn(nn.Module):
    """MOGONET's VCDN: a perceptron on the outer product of the layers' class probabilities.

    An absent layer is uniform. Where the product would be too large, those of the pairs of layers stand in.
    """

    def __init__(self, layers: int, classes: int, width: int) -> None:
        super().__init__()
        order = layers if classes**layers <= MOST_CROSS_TERMS else min(2, layers)
        self.groups = list(combinations(range(layers), order))
        self.perceptron = nn.Sequential(
            nn.Linear(len(self.groups) * classes**order, width), nn.LeakyReLU(0.25), nn.Linear(width, classes)
        )

    def forward(self, logits: Sequence[Tensor], present: Tensor) -> Tensor:
        return self.perceptron(self.cross(logits, present))

    def cross(self, logits: Sequence[Tensor], present: Tensor) -> Tensor:
        """The outer product of the layers' probabilities, flattened."""
        shares = [
            (layer * shown[:, None]).softmax(dim=1) for layer, shown in zip(logits, present.T, strict=True)
        ]
        products = []
        for first, *rest in self.groups:
            product = shares[first]
            for layer in rest:
                product = (product[:, :, None] * shares[layer][:, None]).flatten(1)
            # At unit length an absent layer does not shrink what the others say.
            products.append(nn.functional.normalize(product, dim=1) * product.shape[1] ** 0.5)
        return torch.cat(products, dim=1)


class Confidence(nn.Module):
    """A layer's own classifier, and t(Z), which learns the probability that it gives the true class."""

    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.confidence = nn.Sequential(nn.Linear(width, 1), nn.Sigmoid())
        self.classifier = nn.Linear(width, classes)

    def loss(self, embedding: Tensor, truth: Tensor, weights: Tensor) -> Tensor:
        """Each patient's cross-entropy, plus t(Z)'s squared error against her true class's probability."""
        logits = self.classifier(embedding)
        true_class_probability = logits.detach().softmax(dim=1).gather(1, truth[:, None])
        error = (self.confidence(embedding) - true_class_probability).square().squeeze(1)
        return cross_entropy(logits, truth, weights, reduction="none") + error
