"""The contract that every model keeps."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from safetensors.numpy import load_file, save
from scipy.special import softmax

from ..cohort.cohort import Cohort
from ..common.errors import InputError
from ..common.settings import check_settings, settings_of, with_former
from ..common.wording import listing
from ..evaluation.subsets import layer_subsets, nearest_subset, subset_key
from ..evaluation.temperature import fit_temperature
from ..io.storage import read_json, write_json
from .device import DeviceChoice
from .preprocessing import Inputs, Scaler

Subset = tuple[str, ...]


@dataclass(frozen=True)
class Epoch:
    """One point of a loss curve."""

    stage: str
    epoch: int
    training: float
    validation: float


Report = Callable[[Epoch], None]


@dataclass(kw_only=True, eq=False, repr=False)
class Model(ABC):
    """A scikit-learn style classifier over a `Cohort`. It owns its preprocessing and its calibration.

    A subclass is a dataclass whose fields are declared with `setting`. After `fit` it has
    `classes_`, `scaler_`, `training_ids_` (the samples behind its weights), `temperatures_` and
    `held_out_` (raw logits of training samples that the weights had not seen), the last two for
    each subset of layers, and `notes_` for the user.
    """

    seed: int = 0
    device: DeviceChoice = "auto"

    @abstractmethod
    def _fit(self, cohort: Cohort, report: Report) -> Mapping[Subset, pd.DataFrame]:
        """Call `_learn_scale`, learn from labelled samples, and return held-out logits from `_by_subset`."""

    @abstractmethod
    def _logits(self, inputs: Inputs) -> np.ndarray:
        """[patients, classes] raw scores. No patient may affect another's."""

    @abstractmethod
    def _weights(self) -> dict[str, np.ndarray]:
        """What was learnt, less anything that can be looked up in the training cohort."""

    @abstractmethod
    def _restore(self, weights: dict[str, np.ndarray], training: Cohort) -> None:
        """Undo `_weights`."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """With `set_params`, all that scikit-learn's `clone` needs. Its base class takes a second to load."""
        return dict(sorted((field.name, getattr(self, field.name)) for field in fields(self)))

    def set_params(self, **parameters: Any) -> Self:
        if unknown := parameters.keys() - self.get_params().keys():
            raise InputError(f"{type(self).__name__} has no setting {listing(unknown)}.")
        vars(self).update(parameters)
        return self

    def fit(self, cohort: Cohort, report: Report = lambda epoch: None, *, calibrated: bool = True) -> Self:
        """Learn from the cohort's labelled samples. `report` hears of each epoch of a network.

        A caller that will `calibrate` the model itself can spare it any work that serves only that.
        """
        check_settings(self)
        self.calibrates_ = calibrated
        cohort = cohort.take(cohort.ids[cohort.labels.notna()].sort_values())
        patients = cohort.samples.groupby("label")["patient"].nunique()
        if len(patients) < 2 or patients.min() < 2:
            found = (
                listing(f"{label}: {count}" for label, count in patients.sort_values().items()) or "no labels"
            )
            raise InputError(
                f"Training needs two or more classes of two or more patients each. Found {found}."
            )
        self.classes_ = np.array(cohort.classes, dtype=object)
        self.notes_: list[str] = []
        self.held_out_ = self._fit(cohort, report)
        return self.calibrate(self.held_out_, cohort.labels)

    def calibrate(self, logits: Mapping[Subset, pd.DataFrame], labels: pd.Series) -> Self:
        """Set a temperature for each subset of layers from raw logits of unseen samples."""
        self.temperatures_ = {
            subset: fit_temperature(table.to_numpy(), self._codes(labels.loc[table.index]))
            for subset, table in logits.items()
        }
        return self

    def decision_function(self, cohort: Cohort) -> np.ndarray:
        """[samples, classes] logits before temperature scaling."""
        return self._logits(self.inputs(cohort))

    def predict_proba(self, cohort: Cohort) -> np.ndarray:
        """[samples, classes] probabilities, each row calibrated for the layers that the sample has."""
        return self.probabilities(self.inputs(cohort))

    def probabilities(self, inputs: Inputs) -> np.ndarray:
        """As `predict_proba`, for patients who are already standardised."""
        return softmax(self._logits(inputs) / self.patient_temperatures(inputs.present)[:, None], axis=1)

    def predict(self, cohort: Cohort) -> np.ndarray:
        best = self.decision_function(cohort).argmax(axis=1)
        return self.classes_[best]

    def embed(self, inputs: Inputs) -> np.ndarray:
        """[patients, any] numbers that the model's last step works from."""
        return self._logits(inputs)

    def ablated(self, inputs: Inputs, layer: int) -> np.ndarray:
        """[patients, features, classes] logits with each of a layer's features in turn at its training mean.

        This reruns the model. A model that can update its result in place of that overrides it.
        """
        logits = []
        for column in range(inputs.values[layer].shape[1]):
            values = list(inputs.values)
            values[layer] = values[layer] * (np.arange(values[layer].shape[1]) != column)
            logits.append(self._logits(Inputs(tuple(values), inputs.present)))
        return np.stack(logits, axis=1)

    def feature_attention(self, inputs: Inputs) -> list[np.ndarray] | None:
        """[patients, features] for each layer, for a model that has attention over them."""
        return None

    def layer_weights(self, inputs: Inputs) -> np.ndarray | None:
        """[patients, layers] attention or confidence, for a model that has them."""
        return None

    def own_tables(self, test: Cohort | None) -> dict[str, pd.DataFrame]:
        """Further tables for a run to store, straight after fitting. A final model has no test patients."""
        return {}

    def inputs(self, cohort: Cohort) -> Inputs:
        """The cohort as this model sees it."""
        if not hasattr(self, "temperatures_"):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"Fit this {type(self).__name__} before using it.")
        inputs = self.scaler_.transform(cohort)
        if (blind := ~inputs.present.any(axis=1)).any():
            layers = listing(self.scaler_.layers)
            raise InputError(f"These samples have none of the layers {layers}: {listing(cohort.ids[blind])}.")
        return inputs

    def subset_logits(self, cohort: Cohort) -> dict[Subset, pd.DataFrame]:
        """Raw logits with only a subset of layers shown, for the samples that have any of it."""
        inputs = self.scaler_.transform(cohort)
        return self._by_subset(cohort, inputs.present, lambda shown: self._logits(inputs.only(shown)))

    def temperatures(self, cohort: Cohort, shown: Sequence[str]) -> pd.Series:
        """The temperature that each sample gets when only these layers are shown."""
        present = cohort.presence()[list(shown)].reindex(columns=self.scaler_.layers, fill_value=False)
        return pd.Series(self.patient_temperatures(present.to_numpy(dtype=bool)), cohort.ids)

    def save(self, folder: Path) -> None:
        """Write JSON and safetensors. Training samples are pointed to by id, not copied."""
        description = {
            "parameters": self.get_params(),
            "classes": self.classes_.tolist(),
            "features": {name: table.index.tolist() for name, table in self.scaler_.moments.items()},
            "batches": {name: table.columns.tolist() for name, table in self.scaler_.shifts.items()},
            "training": self.training_ids_.tolist(),
            "temperatures": {subset_key(subset): value for subset, value in self.temperatures_.items()},
            "notes": self.notes_,
        }
        write_json(folder / "model.json", description)
        moments = {}
        for number, (layer, table) in enumerate(self.scaler_.moments.items()):
            moments[f"scaler.{number}"] = table.to_numpy()
            if layer in self.scaler_.shifts:
                moments[f"shifts.{number}"] = self.scaler_.shifts[layer].loc[table.index].to_numpy()
        arrays = {name: np.asarray(array, order="C") for name, array in (moments | self._weights()).items()}
        (folder / "weights.safetensors").write_bytes(save(arrays))

    @classmethod
    def load(cls, folder: Path, cohort: Cohort, device: DeviceChoice = "auto") -> Self:
        """Read what `save` wrote, given a cohort that holds the training samples."""
        description, arrays = read_json(folder / "model.json"), load_file(folder / "weights.safetensors")
        parameters = with_former(description["parameters"], settings_of(cls))
        parameters["device"] = device
        model = cls(**parameters)
        model.classes_ = np.array(description["classes"], dtype=object)
        model.notes_ = description["notes"]
        model.training_ids_ = pd.Index(description["training"])
        model.temperatures_ = {
            tuple(json.loads(key)): value for key, value in description["temperatures"].items()
        }
        moments, shifts = {}, {}
        for number, (name, features) in enumerate(description["features"].items()):
            moments[name] = pd.DataFrame(arrays.pop(f"scaler.{number}"), features, ["mean", "sd"])
            if batches := description.get("batches", {}).get(name):
                shifts[name] = pd.DataFrame(arrays.pop(f"shifts.{number}"), features, batches)
        model.scaler_ = Scaler(moments, shifts)
        model._restore(arrays, cohort.take(model.training_ids_))
        return model

    def _learn_scale(self, training: Cohort) -> Inputs:
        """Fit `scaler_` on the samples that will shape the weights, and return their inputs."""
        self.training_ids_: pd.Index = training.ids
        self.scaler_: Scaler = Scaler.fit(training)
        for name, layer in training.layers.items():
            if name not in self.scaler_.layers:
                self.notes_.append(
                    f"The layer '{name}' was not used: too few training samples have it, or none differ."
                )
            elif len(constant := layer.values.columns.difference(self.scaler_.moments[name].index)):
                self.notes_.append(
                    f"Features of '{name}' that are constant in training were not used: {listing(constant)}."
                )
        return self.scaler_.transform(training)

    def _codes(self, labels: pd.Series) -> np.ndarray:
        return pd.Index(self.classes_).get_indexer(pd.Index(labels))

    def _by_subset(
        self, cohort: Cohort, present: np.ndarray, logits: Callable[[np.ndarray], np.ndarray]
    ) -> dict[Subset, pd.DataFrame]:
        """Tabulate `logits(shown)` for each subset of layers, given as a mask over those in use."""
        tables = {}
        for subset in layer_subsets(cohort.layers):
            shown = np.isin(self.scaler_.layers, subset)
            tables[subset] = pd.DataFrame(logits(shown), cohort.ids, self.classes_)[
                (present & shown).any(axis=1)
            ]
        return tables

    def patient_temperatures(self, present: np.ndarray) -> np.ndarray:
        """Each patient takes the temperature of the calibrated subset nearest to her own layers."""
        subsets = np.array([np.isin(self.scaler_.layers, subset) for subset in self.temperatures_])
        return np.array(list(self.temperatures_.values()))[nearest_subset(present, subsets)]
