"""What-if questions that have to run a fold's stored model. No model is retrained."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from ..cohort.cohort import Cohort
from ..common.errors import InputError
from ..evaluation.calls import PROBABILITY
from ..explain.attribution import edge_scores, feature_scores, patient_evidence
from ..explain.subnetwork import NO_EDGES, ClassGraph, Subnetwork
from ..kinds import REGULATED
from ..models.base import Model
from ..models.differentiable import Differentiable, MessagePassing
from ..models.preprocessing import Inputs
from .folder import Fit, Run
from .logits import finished, patient_fit, shown_layers

NEAREST = 8
OWN_EDGES = 20


@threadpool_limits.wrap(1, "blas")  # NumPy's idle threads would hold up PyTorch's.
def degraded_predictions(
    run: Run, model: str, without: Collection[str] = (), removed: float = 0, noise: float = 0
) -> pd.DataFrame:
    """The first repeat's calls, with a random share of the features at their training means and noise added.

    `noise` is in training standard deviations. The probabilities are calibrated for the layers, not for this.
    """
    shown, tables = shown_layers(run, finished(run, [model])[0], without), []
    for fit in (fit for fit in run.folds(model) if fit.repeat == 1):
        fitted, test, inputs = fold_model(run, fit)
        inputs = inputs.only(np.isin(fitted.scaler_.layers, shown))
        random = np.random.default_rng([run.settings.seed, fit.fold])
        values = tuple(
            (layer + noise * random.standard_normal(layer.shape, np.float32))
            * (random.random(layer.shape[1]) >= removed)
            * has[:, None]
            for layer, has in zip(inputs.values, inputs.present.T, strict=True)
        )
        probabilities = fitted.probabilities(replace(inputs, values=values))
        columns = {
            "model": model,
            "repeat": 1,
            "fold": fit.fold,
            "label": test.labels,
            "predicted": fitted.classes_[probabilities.argmax(axis=1)],
        }
        table = pd.DataFrame(columns).join(
            pd.DataFrame(probabilities, test.ids, run.classes).add_prefix(PROBABILITY)
        )
        tables.append(table[inputs.present.any(axis=1)])
    return pd.concat(tables).reset_index()


@dataclass(frozen=True, eq=False)
class Patient:
    """One sample with some layers hidden, and the fold model that did not train on her."""

    run: Run
    model: Model
    own: Cohort

    @classmethod
    def of(cls, run: Run, model: str, sample: str, without: Collection[str] = ()) -> Patient:
        """A tested sample of the run, with the layers in `without` hidden."""
        fitted, test, _ = fold_model(run, patient_fit(run, model, sample))
        return cls(run, fitted, test.take([sample]).without(without))

    def probabilities(self, changes: Mapping[tuple[str, str], float] | None = None) -> pd.Series:
        """`changes` gives features, by layer and name, other values."""
        layers = dict(self.own.layers)
        for (layer, feature), value in (changes or {}).items():
            if layer not in layers or layers[layer].values.empty or feature not in layers[layer].values:
                raise InputError(f"This patient has no '{feature}' in a layer '{layer}'.")
            values = layers[layer].values.copy()
            values[feature] = np.float32(value)
            layers[layer] = replace(layers[layer], values=values)
        return pd.Series(self.model.predict_proba(replace(self.own, layers=layers))[0], self.model.classes_)

    def evidence(self) -> pd.DataFrame:
        """Rows of `layer, feature, symbol, name, level, score`, the most for her call first."""
        inputs, call = self.model.inputs(self.own), self.probabilities().argmax()
        if isinstance(self.model, Differentiable):
            scores = patient_evidence(self.model, inputs, np.array([call]))[0]
        else:
            logits = np.hstack([self.model.ablated(inputs, layer) for layer in range(len(inputs.values))])[0]
            scores = (
                softmax(self.model.decision_function(self.own)[0])[call] - softmax(logits, axis=1)[:, call]
            )
        table = pd.concat(self.model.scaler_.moments, names=["layer", "feature"]).index.to_frame(index=False)
        table = table.assign(level=np.hstack(inputs.values)[0], score=scores)[
            np.repeat(inputs.present[0], self.model.scaler_.sizes)
        ]
        table = table.merge(self.own.graph.nodes[["layer", "feature", "symbol", "name"]])
        return table.sort_values("score", ascending=False, ignore_index=True)

    def nearest(self) -> pd.DataFrame:
        """Rows of `sample, label, distance`: the training patients who are closest in embedding."""
        shown = self.model.inputs(self.own).present[0]
        training, points = _training_embeddings(self.run, self.model, tuple(shown))
        distances = np.linalg.norm(points - self.model.embed(self.model.inputs(self.own)), axis=1)
        return (
            pd.DataFrame({"label": training, "distance": distances})
            .nsmallest(NEAREST, "distance")
            .reset_index()
        )

    def subnetwork(self, support: pd.DataFrame) -> Subnetwork:
        """The supported edges at the genes that matter most to her call. `support` is the run's."""
        if not isinstance(self.model, MessagePassing):
            raise InputError("This model passes no messages along edges, so it has no subnetwork.")
        if not any(layer.kind in REGULATED and len(layer.values) for layer in self.own.layers.values()):
            raise InputError("Every edge ends at a gene, so her subnetwork needs her mRNA.")
        called = replace(self.own, samples=self.own.samples.assign(label=self.probabilities().idxmax()))
        edges = edge_scores(self.model, called).rename(columns={"integrated": "score"}).assign(split=0)
        if edges.empty:
            raise InputError(NO_EDGES)
        features = feature_scores(self.model, called).assign(split=0)
        return ClassGraph(self.run.cohort(), features, edges, support, {}).subnetwork(budget=OWN_EDGES)


@lru_cache(25)
def fold_model(run: Run, fit: Fit) -> tuple[Model, Cohort, Inputs]:
    """The fold's model, its test patients and their inputs."""
    model = run.load_model(fit, "cpu")
    test = run.split(fit)[1].measured(model.scaler_.layers)
    return model, test, model.inputs(test)


@lru_cache(8)
def _training_embeddings(run: Run, model: Model, shown: tuple[bool, ...]) -> tuple[pd.Series, np.ndarray]:
    training = (
        run.cohort().take(model.training_ids_).measured(np.array(model.scaler_.layers)[list(shown)].tolist())
    )
    return training.labels, model.embed(model.inputs(training).only(np.array(shown)))
