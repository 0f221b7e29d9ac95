"""What each feature and edge adds to a class, for patients that the model did not train on."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import torch
from captum.attr import IntegratedGradients
from torch import Tensor

from ..cohort.cohort import Cohort
from ..knowledge.graph import EDGE_KEY
from ..models.differentiable import Differentiable
from ..models.gcoanet.model import GcoaNet
from ..models.preprocessing import Inputs

STEPS = 12


def integrated_gradients(model: Differentiable, inputs: Inputs, target: int) -> list[np.ndarray]:
    """[patients, features] per layer. A patient's add up to her evidence less the average patient's.

    The path starts at the training means. Her context, such as her neighbours in MOGOLA, stays fixed.
    """
    layers = len(inputs.values)
    method = IntegratedGradients(
        lambda *tensors: _evidence(model.network_(tensors[:layers], *tensors[layers:]))
    )
    parts = []
    for rows in model.passes(np.arange(len(inputs.present)), copies=STEPS):
        values, context = model.tensors(inputs.rows(rows))
        parts.append(method.attribute(values, target=target, additional_forward_args=context, n_steps=STEPS))
    return [torch.cat(layer).detach().float().cpu().numpy() for layer in zip(*parts, strict=True)]


def feature_scores(model: Differentiable, patients: Cohort) -> pd.DataFrame:
    """Rows of `class, layer, feature, score, level`: means over a class's patients who have the layer.

    `score` is the attribution to that class, and `level` the standardised value.
    """
    tables = []
    for target, members in _classes(model, patients):
        attributions = integrated_gradients(model, members, target)
        for number, (layer, moments) in enumerate(model.scaler_.moments.items()):
            if (measured := members.present[:, number]).any():
                columns = {
                    "score": attributions[number][measured].mean(axis=0),
                    "level": members.values[number][measured].mean(axis=0),
                }
                tables.append(
                    pd.DataFrame(
                        {"class": model.classes_[target], "layer": layer, "feature": moments.index, **columns}
                    )
                )
    return pd.concat(tables, ignore_index=True)


def edge_gradients(model: GcoaNet, inputs: Inputs, target: int, opening: float = 1.0) -> np.ndarray:
    """[patients, edges]: the slope of the evidence in each of `model.edges_`' gates, all this far open."""
    slopes = []
    for rows in model.passes(np.arange(len(inputs.present)), copies=1 + len(model.edges_) // 10_000):
        gates = torch.full((len(model.edges_), len(rows)), opening, device=model.device_, requires_grad=True)
        values, context = model.tensors(inputs.rows(rows))
        logits = model.network_(values, *context, [gates[edges] for edges in model.relation_edges_])
        slopes.append(torch.autograd.grad(_evidence(logits)[:, target].sum(), gates)[0].T)
    return torch.cat(slopes).cpu().numpy()


def edge_scores(model: GcoaNet, patients: Cohort) -> pd.DataFrame:
    """Rows of `class`, the edge and its signed `score`. It is empty unless real edges carry messages."""
    edges = model.edges_[EDGE_KEY]
    if edges.empty or not model.depth or model.edges == "rewired":
        return edges.iloc[:0].assign(**{"class": "", "score": 0.0})
    tables = [
        edges.assign(
            **{
                "class": model.classes_[target],
                "score": np.abs(edge_gradients(model, members, target)).mean(0),
            }
        )
        for target, members in _classes(model, patients)
    ]
    return pd.concat(tables, ignore_index=True)


def _evidence(logits: Tensor) -> Tensor:
    """Logits less their mean: what raises every class alike changes no probability."""
    return logits - logits.mean(dim=1, keepdim=True)


def _classes(model: Differentiable, patients: Cohort) -> Iterator[tuple[int, Inputs]]:
    inputs = model.inputs(patients)
    for target, name in enumerate(model.classes_):
        if (members := (patients.labels == name).to_numpy()).any():
            yield target, inputs.rows(members)
