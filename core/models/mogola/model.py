"""The MOGOLA estimator and its two training stages (equations 20 to 26)."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ...cohort.cohort import Cohort
from ..base import Report
from ..preprocessing import Inputs, class_separation, marker_strength
from ..training import Network, Patients, Schedule, class_weights, drop_layers, train
from .graph_encoder import GraphEncoder
from .network import Fusion, MogolaNetwork
from .patient_graph import ablated_neighbours, nearest_patients
from .settings import MogolaSettings

# A layer's embedding is scaled by this power of how well its best markers separate the classes.
LAYER_POWER, BEST_MARKERS = 5, 10


@dataclass(kw_only=True, eq=False, repr=False)
class Mogola(MogolaSettings, Network[MogolaNetwork]):
    """MOGOLA. A patient's context is her layer mask and her nearest training patients in each layer."""

    def _choose_features(self, ranked: list[np.ndarray], training: Cohort) -> list[np.ndarray]:
        return [order[: self.features] for order in ranked]

    def _make_network(self, training: Cohort) -> MogolaNetwork:
        inputs = self.scaler_.transform(training)
        self.references_ = [
            values[measured] for values, measured in zip(inputs.values, inputs.present.T, strict=True)
        ]
        return MogolaNetwork(self.references_, len(self.classes_), self)

    def _context(self, inputs: Inputs) -> tuple[np.ndarray, ...]:
        layers = zip(self.references_, inputs.values, strict=True)
        return inputs.present, *(
            nearest_patients(reference, self.neighbours, values) for reference, values in layers
        )

    @torch.no_grad()
    def ablated(self, inputs: Inputs, layer: int) -> np.ndarray:
        """Only this layer's neighbours and embedding are worked out again, for all features at once."""
        values, (present, *neighbours) = self.tensors(inputs)
        encoder, fusion = self.network_.encoders[layer], self.network_.fusion
        whole = fusion.join(self.network_.embed(values, neighbours), present)
        directions = nn.functional.normalize(encoder.reference.double())
        projected = encoder.projected()
        size, logits = directions.shape[1], []
        for rows in self.passes(np.arange(len(present)), copies=1 + size // 2):
            patients = values[layer][rows]
            nearest = ablated_neighbours(directions, patients.double(), encoder.neighbours.shape[1])
            joined, shown = (each[rows].repeat_interleave(size, dim=0) for each in (whole, present))
            joined.split(self.width, dim=1)[layer][:] = fusion.weigh(
                layer, encoder.ablated(patients, nearest, projected), shown
            )
            logits.append(fusion.classify(joined, shown))
        return torch.cat(logits).unflatten(0, (-1, size)).cpu().numpy()

    @torch.no_grad()
    def layer_weights(self, inputs: Inputs) -> np.ndarray | None:
        values, (_, *neighbours) = self.tensors(inputs)
        pairs = zip(self.network_.fusion.gates, self.network_.embed(values, neighbours), strict=True)
        return (
            torch.cat([gate.confidence(own) for gate, own in pairs], dim=1).cpu().numpy()
            if self.gate
            else None
        )

    def modules(self) -> dict[str, list[nn.Module]]:
        encoders, fusion = self.network_.encoders, self.network_.fusion
        gates = fusion.gates if self.gate else []
        return {
            "encoder": [encoder.convolutions[-1] for encoder in encoders],
            "neighbours": [encoder.links for encoder in encoders if self.graph_layers != "linear"],
            "gate": [gate.gated for gate in gates],
            "confidence": [gate.confidence for gate in gates],
            "attention": [] if fusion.attention is None else [fusion.attention],
        }

    def _head(self) -> nn.Module:
        return self.network_.fusion.classifier

    def _train(self, training: Patients, validation: Patients | None, report: Report) -> None:
        weights = class_weights(training.truth, len(self.classes_), self.class_balance)
        if self.marker_prior:
            self._weigh_features(training)
        for layer in range(len(self.references_)):
            self._train_encoder(layer, training, validation, weights, report)
        self._train_fusion(training, validation, weights, report)

    def _weigh_features(self, training: Patients) -> None:
        """Scale each feature by how well it marks a class, and each layer by how well its best ones do."""
        fusion, merits = self.network_.fusion, []
        for encoder, values, measured in zip(
            self.network_.encoders, self.references_, training.context[0].T, strict=True
        ):
            truth = training.truth[measured].cpu().numpy()
            strength = marker_strength(values, truth) ** self.marker_prior
            encoder.relevance.copy_(torch.tensor(strength / max(1e-9, np.sqrt(np.square(strength).mean()))))
            merits.append(np.sort(class_separation(values, truth), axis=1)[:, -BEST_MARKERS:].mean())
        fusion.merits.copy_(torch.tensor(np.array(merits) ** LAYER_POWER).clamp(min=1e-30))

    def _train_encoder(
        self, layer: int, training: Patients, validation: Patients | None, weights: Tensor, report: Report
    ) -> None:
        """Stage one. The terms of equation 20 share no weights, so each layer stops at its own best epoch."""
        encoder = self.network_.encoders[layer]
        truth = training.truth[training.context[0][:, layer]]
        held = validation.context[0][:, layer].nonzero().flatten() if validation else truth[:0]

        def loss(_rows: Tensor) -> Tensor:
            return cross_entropy(encoder.classifier(encoder.embed_reference()), truth, weights)

        def validation_loss(averaged: GraphEncoder) -> Tensor:
            assert validation is not None
            if not len(held):  # Nobody in the validation split has this layer.
                return cross_entropy(averaged.classifier(averaged.embed_reference()), truth, weights)
            embeddings = averaged(validation.values[layer][held], validation.context[1 + layer][held])
            return cross_entropy(averaged.classifier(embeddings), validation.truth[held], weights)

        schedule = Schedule.of(self, f"graph of {self.scaler_.layers[layer]}")
        train(
            encoder,
            loss,
            validation_loss if validation else None,
            patients=len(truth),
            schedule=schedule,
            report=report,
        )

    def _train_fusion(
        self, training: Patients, validation: Patients | None, weights: Tensor, report: Report
    ) -> None:
        """Stage two, on frozen encoders, which makes the first term of equation 26 a constant."""
        fusion, present = self.network_.fusion, training.context[0]
        with torch.no_grad():
            held = self.network_.embed(validation.values, validation.context[1:]) if validation else []
            clean = self._embed_training(present, noisy=False)
            # The encoders know their training patients too well for the fusion to learn doubt from them.
            views = [self._embed_training(present, noisy=True) for _ in range(self.noisy_views)] or [clean]

        def total(embeddings: list[Tensor], shown: Tensor, truth: Tensor) -> Tensor:
            layers = zip(fusion.gates, embeddings, shown.T, strict=True)
            confidence = sum(
                (gate.loss(embedding, truth, weights) * mask).mean() for gate, embedding, mask in layers
            )
            weight = self.confidence_weight if self.gate else 0
            return weight * confidence + self.fusion_weight * cross_entropy(
                fusion(embeddings, shown), truth, weights
            )

        def loss(_rows: Tensor) -> Tensor:
            view = views[int(torch.randint(len(views), ()))]
            return total(view, drop_layers(present, self.layer_masking), training.truth)

        def validation_loss(averaged: Fusion) -> Tensor:
            assert validation is not None
            averaged.remember(clean, present)
            return cross_entropy(averaged(held, validation.context[0]), validation.truth, weights)

        schedule = replace(
            Schedule.of(self, "fusion"), learning_rate=self.fusion_rate, weight_decay=self.fusion_decay
        )
        train(
            fusion,
            loss,
            validation_loss if validation else None,
            patients=len(present),
            schedule=schedule,
            report=report,
        )
        with torch.no_grad():
            fusion.remember(clean, present)

    def _embed_training(self, present: Tensor, *, noisy: bool) -> list[Tensor]:
        """Each layer's [patients, width] embeddings, zero for those who lack it."""
        embeddings = []
        for encoder, measured in zip(self.network_.encoders, present.T, strict=True):
            embedding = torch.zeros(len(present), self.width, device=present.device)
            embedding[measured] = encoder.train(noisy).embed_reference()
            embeddings.append(embedding)
            encoder.eval()
        return embeddings
