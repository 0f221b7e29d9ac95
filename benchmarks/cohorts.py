"""Cohorts of other sizes, made from a real one."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.cohort.cohort import Cohort


def enlarged(cohort: Cohort, patients: int, features: int) -> Cohort:
    """Noisy copies. A patient's stay together, so that validation is as hard as before."""
    random, layers = np.random.default_rng(0), {}
    samples = pd.concat(cohort.samples.add_suffix(f"-{copy}", axis=0) for copy in range(patients))
    for name, layer in cohort.layers.items():
        values = np.tile(layer.values.to_numpy(), (patients, features))
        values += (
            random.standard_normal(values.shape, np.float32)
            * np.tile(layer.values.std().to_numpy(np.float32), features)
            / 4
        )
        names = [
            feature + "*" * copy for copy in range(features) for feature in layer.values.columns.tolist()
        ]
        layers[name] = replace(layer, values=pd.DataFrame(values, samples.index, names, copy=False))
    return replace(cohort, layers=layers, samples=samples)
