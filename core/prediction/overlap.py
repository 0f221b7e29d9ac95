"""New patients who are not new, because the model was trained on them."""

import numpy as np
import pandas as pd

from ..cohort.cohort import Cohort
from ..cohort.copies import CLOSENESS, MOST_FEATURES, NEIGHBOUR
from ..importing.steps.ids import parse_id
from ..kinds import KINDS

FEWEST_FEATURES = 10


def trained_on(cohort: Cohort, training: Cohort) -> pd.Series:
    """For each sample, whether the training cohort holds it, or another of its patient's.

    Its values tell, under any id. An id alone is enough only if it is a barcode, or the values cannot tell:
    many cohorts number their samples alike.
    """
    ours = {parse_id(name).stem: name for name in training.ids}
    namesakes = pd.Series([ours.get(parse_id(name).stem) for name in cohort.ids], cohort.ids, dtype="str")
    barcodes = np.array([parse_id(name).barcode for name in cohort.ids], bool)
    same, judged = pd.Series(False, cohort.ids), pd.Series(False, cohort.ids)
    for name, layer in cohort.layers.items():
        known = training.layers[name].values
        features = known.columns.intersection(layer.values.columns)
        if not KINDS[layer.kind].levels or len(features) < 2 or len(known) <= NEIGHBOUR:
            continue
        features = features[:: 1 + len(features) // MOST_FEATURES]
        distances = _distances(layer.values[features], known[features])
        nearest, usual = np.sort(distances, axis=1)[:, [0, NEIGHBOUR]].T
        # Among few features, a stranger may lie close by chance.
        copies = nearest < (CLOSENESS if len(features) >= FEWEST_FEATURES else 1e-5) * usual
        places = known.index.get_indexer(namesakes[layer.values.index])
        named = (places >= 0) & (distances[np.arange(len(places)), places] <= nearest)
        same[layer.values.index] |= copies | (named & (nearest < 0.7 * usual))
        judged[layer.values.index] |= places >= 0
    return same | (namesakes.notna() & (barcodes | ~judged))


def _distances(values: pd.DataFrame, known: pd.DataFrame) -> np.ndarray:
    """[samples, known samples] squared distances, in the known ones' standard deviations."""
    mean, spread = known.mean(), known.std().replace(0, np.inf)
    ours, theirs = (((table - mean) / spread).fillna(0).to_numpy(float) for table in (values, known))
    return (np.square(ours).sum(axis=1)[:, None] + np.square(theirs).sum(axis=1) - 2 * ours @ theirs.T).clip(
        min=0
    )
