"""MOGONET (Wang and others, 2021): a GCN and a classifier for each layer, joined in label space by VCDN.

Departures: both parts train together from the start, a validation split picks the epoch, and class weights
fall with class size.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ..blocks import Vcdn
from ..modules import module_list
from .deep import layer_loss
from .graphs import Gcn, GraphDeep, GraphMethod, PatientGraph
from .settings import GraphSettings


class MogonetNetwork(GraphMethod):
    def __init__(self, graphs: Sequence[PatientGraph], classes: int, settings: GraphSettings) -> None:
        super().__init__(graphs)
        self.encoders = module_list(Gcn(size, 3, settings) for size in self.sizes)
        self.heads = module_list(nn.Linear(settings.width, classes) for _ in graphs)
        self.vcdn = Vcdn(len(graphs), classes, settings.width)

    def classify(self, embeddings: Sequence[Tensor], values: Sequence[Tensor], present: Tensor) -> Tensor:
        return self.vcdn(self.own_logits(embeddings), present)

    def mechanisms(self) -> dict[str, list[nn.Module]]:
        return super().mechanisms() | {"vcdn": [self.vcdn]}

    def own_logits(self, embeddings: Sequence[Tensor]) -> list[Tensor]:
        return [head(own) for head, own in zip(self.heads, embeddings, strict=True)]

    def loss(self, values: Sequence[Tensor], present: Tensor, truth: Tensor, weights: Tensor) -> Tensor:
        logits = self.own_logits(self.embed(values, present))
        own = layer_loss([cross_entropy(each, truth, weights, reduction="none") for each in logits], present)
        return own + cross_entropy(self.vcdn([each.detach() for each in logits], present), truth, weights)


@dataclass(kw_only=True, eq=False, repr=False)
class Mogonet(GraphDeep):
    method = MogonetNetwork
