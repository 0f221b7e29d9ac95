"""What each feature and edge adds to a class, for patients that the model did not train on."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import torch
from captum.attr import IntegratedGradients, Saliency
from torch import Tensor

from ..cohort.cohort import Cohort
from ..cohort.graph import EDGE_KEY
from ..models.base import Model
from ..models.differentiable import Differentiable, MessagePassing
from ..models.preprocessing import Inputs

EDGE_STEPS = 4


def integrated_gradients(model: Differentiable, inputs: Inputs, target: int) -> list[np.ndarray]:
    """[patients, features] per layer. A patient's add up to her evidence less the average patient's.

    The path starts at the training means. Her context, such as her neighbours in MOGOLA, stays fixed.
    """
    return _attribute(
        IntegratedGradients, model, inputs, model.path_steps, target=target, n_steps=model.path_steps
    )


def patient_evidence(model: Differentiable, inputs: Inputs, targets: np.ndarray) -> np.ndarray:
    """[patients, features of all layers] Integrated Gradients, each patient's for her own target class."""
    evidence = np.zeros((len(targets), sum(model.scaler_.sizes)), np.float32)
    for target in np.unique(targets):
        evidence[targets == target] = np.hstack(
            integrated_gradients(model, inputs.rows(targets == target), int(target))
        )
    return evidence


def saliency(model: Differentiable, inputs: Inputs, target: int) -> list[np.ndarray]:
    """[patients, features] per layer: how steeply the evidence moves with each value."""
    return _attribute(Saliency, model, inputs, 1, target=target)


def _attribute(
    method: Any, model: Differentiable, inputs: Inputs, copies: int, **options: int
) -> list[np.ndarray]:
    layers, parts = len(inputs.values), []
    explainer = method(lambda *tensors: _evidence(model.network_(tensors[:layers], *tensors[layers:])))
    for rows in model.passes(np.arange(len(inputs.present)), copies):
        values, context = model.tensors(inputs.rows(rows))
        values = tuple(layer.requires_grad_() for layer in values)
        parts.append(explainer.attribute(values, additional_forward_args=context, **options))
    return [torch.cat(layer).detach().float().cpu().numpy() for layer in zip(*parts, strict=True)]


def feature_scores(model: Differentiable, patients: Cohort) -> pd.DataFrame:
    """Rows of `class, layer, feature, level` and a column for each method of attributing that class.

    They are means over the class's patients who have the layer. `level` is the standardised value.
    """
    tables = []
    for target, members in by_class(model, patients):
        found = {
            "level": list(members.values),
            "integrated": integrated_gradients(model, members, target),
            "saliency": saliency(model, members, target),
        }
        if (attention := model.feature_attention(members)) is not None:
            found["attention"] = attention
        for number, (layer, moments) in enumerate(model.scaler_.moments.items()):
            if (measured := members.present[:, number]).any():
                means = {name: layers[number][measured].mean(axis=0) for name, layers in found.items()}
                tables.append(
                    pd.DataFrame(
                        {"class": model.classes_[target], "layer": layer, "feature": moments.index, **means}
                    )
                )
    return pd.concat(tables, ignore_index=True)


def layer_scores(model: Model, patients: Cohort) -> pd.DataFrame:
    """Rows of `class, layer, weight`: the mean attention or confidence, if the model has either."""
    rows = [
        (model.classes_[target], layer, float(weight[has].mean()))
        for target, members in by_class(model, patients)
        if (weights := model.layer_weights(members)) is not None
        for layer, weight, has in zip(model.scaler_.layers, weights.T, members.present.T, strict=True)
        if has.any()
    ]
    return pd.DataFrame(rows, columns=["class", "layer", "weight"])


def edge_gradients(model: MessagePassing, inputs: Inputs, target: int, opening: float = 1.0) -> np.ndarray:
    """[patients, edges]: the slope of the evidence in each of `model.edges_`' gates, all this far open."""
    slopes = []
    for rows in model.passes(np.arange(len(inputs.present)), copies=1 + len(model.edges_) // 10_000):
        gates = torch.full((len(model.edges_), len(rows)), opening, device=model.device_, requires_grad=True)
        logits = model.gated_logits(inputs.rows(rows), gates)
        slopes.append(torch.autograd.grad(_evidence(logits)[:, target].sum(), gates)[0].T)
    return torch.cat(slopes).cpu().numpy()


def integrated_edge_gradients(
    model: MessagePassing, inputs: Inputs, target: int, steps: int = EDGE_STEPS
) -> np.ndarray:
    """[patients, edges]: what each edge adds to the evidence as all gates open from zero to one."""
    return np.mean(
        [edge_gradients(model, inputs, target, (step + 0.5) / steps) for step in range(steps)], axis=0
    )


def edge_scores(model: MessagePassing, patients: Cohort) -> pd.DataFrame:
    """Rows of `class`, the edge, `supported`, and its mean absolute `plain` and `integrated` gradient.

    It is empty unless real edges carry messages.
    """
    edges = model.edges_[[*EDGE_KEY, "supported"]]
    if not model.uses_prior():
        return edges.iloc[:0].assign(**{"class": "", "plain": 0.0, "integrated": 0.0})
    tables = [
        edges.assign(
            **{"class": model.classes_[target]},
            plain=np.abs(edge_gradients(model, members, target)).mean(axis=0),
            integrated=np.abs(integrated_edge_gradients(model, members, target)).mean(axis=0),
        )
        for target, members in by_class(model, patients)
    ]
    return pd.concat(tables, ignore_index=True)


def _evidence(logits: Tensor) -> Tensor:
    """Logits less their mean: what raises every class alike changes no probability."""
    return logits - logits.mean(dim=1, keepdim=True)


def by_class(model: Model, patients: Cohort) -> Iterator[tuple[int, Inputs]]:
    """Each class that has patients: its number, and their inputs."""
    inputs = model.inputs(patients)
    for target, name in enumerate(model.classes_):
        if (members := (patients.labels == name).to_numpy()).any():
            yield target, inputs.rows(members)
