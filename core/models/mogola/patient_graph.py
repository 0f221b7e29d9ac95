"""MOGOLA's equations 1 and 2: each patient's nearest training patients by cosine similarity."""

import numpy as np
import torch
from sklearn import config_context
from sklearn.neighbors import NearestNeighbors
from torch import Tensor


def nearest_patients(
    reference: np.ndarray, neighbours: int, patients: np.ndarray | None = None
) -> np.ndarray:
    """[patients, neighbours] row numbers in `reference`. Without `patients`, each row's nearest others."""
    # In single precision, rounding that depends on the batch could swap two close neighbours.
    search = NearestNeighbors(n_neighbors=min(neighbours, len(reference) - 1), metric="cosine")
    search.fit(reference.astype(np.float64))
    with config_context(working_memory=128):  # Megabytes of distances at a time.
        found: np.ndarray = search.kneighbors(
            None if patients is None else patients.astype(np.float64), return_distance=False
        )
    return found


def ablated_neighbours(directions: Tensor, patients: Tensor, count: int) -> Tensor:
    """[patients × features, count] nearest rows of unit `directions`, with each feature in turn at zero.

    That takes one term out of each inner product, and a patient's own norm changes no ranking. So only
    rows that are within twice the largest term of her neighbours can become one.
    """
    reach, found = 2 * (patients.abs() * directions.abs().amax(dim=0)).amax(dim=1), []
    for patient, similarity, margin in zip(patients, patients @ directions.T, reach, strict=True):
        (near,) = torch.where(similarity >= similarity.topk(count).values[-1] - margin)
        changed = torch.addcmul(similarity[near], directions[near].T, patient[:, None], value=-1)
        found.append(near[changed.topk(count, sorted=False).indices])
    return torch.cat(found)


def edges_from(neighbours: Tensor) -> Tensor:
    """PyG's edge index for a [nodes, neighbours] table.

    Edges run one way, from the neighbour to the patient. A new patient therefore changes no
    training patient's degree or embedding, and cannot reach another new patient.
    """
    nodes, count = neighbours.shape
    return torch.stack(
        [neighbours.flatten(), torch.arange(nodes, device=neighbours.device).repeat_interleave(count)]
    )
