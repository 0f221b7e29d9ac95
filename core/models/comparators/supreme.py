"""SUPREME (Kesimoglu and Bozdag, 2023): a GCN on each layer's graph, over the features of all layers.

The embeddings and the raw features feed one classifier, which does not train the GCNs. Departures: the two
train side by side, and the combination of all graphs is the only one tried.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ..modules import module_list
from .deep import layer_loss
from .graphs import Gcn, GraphDeep, GraphMethod, PatientGraph
from .settings import GraphSettings


class SupremeNetwork(GraphMethod):
    def __init__(self, graphs: Sequence[PatientGraph], classes: int, settings: GraphSettings) -> None:
        super().__init__(graphs)
        width, features = settings.width, sum(self.sizes)
        self.encoders = module_list(Gcn(features, 1, settings) for _ in graphs)
        self.heads = module_list(nn.Linear(width, classes) for _ in graphs)
        self.classifier = nn.Sequential(
            nn.Linear(len(graphs) * width + features, width),
            nn.ReLU(),
            nn.Dropout(settings.dropout),
            nn.Linear(width, classes),
        )

    def mechanisms(self) -> dict[str, list[nn.Module]]:
        return super().mechanisms() | {"encoder": list(self.encoders)}

    def node_values(self, values: Sequence[Tensor]) -> Sequence[Tensor]:
        return [torch.cat(list(values), dim=1)] * len(values)

    def classify(self, embeddings: Sequence[Tensor], values: Sequence[Tensor], present: Tensor) -> Tensor:
        return self.classifier(torch.cat([*embeddings, *values], dim=1))

    def loss(self, values: Sequence[Tensor], present: Tensor, truth: Tensor, weights: Tensor) -> Tensor:
        embeddings = self.embed(values, present)
        pairs = zip(self.heads, embeddings, strict=True)
        own = layer_loss(
            [cross_entropy(head(each), truth, weights, reduction="none") for head, each in pairs], present
        )
        return own + cross_entropy(
            self.classify([each.detach() for each in embeddings], values, present), truth, weights
        )


@dataclass(kw_only=True, eq=False, repr=False)
class Supreme(GraphDeep):
    method = SupremeNetwork
