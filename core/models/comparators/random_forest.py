"""A random forest (Breiman, 2001). Its trees are kept as plain arrays, because a pickle could run code."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from ..preprocessing import Inputs
from .classical import Arrays, Classical, joined, with_masked_copies
from .settings import TreeSettings


@dataclass(kw_only=True, eq=False, repr=False)
class RandomForest(TreeSettings, Classical):
    def _candidates(self, inputs: Inputs, truth: np.ndarray) -> Iterator[Arrays]:
        values, truth = with_masked_copies(inputs, truth, self.layer_masking, self.seed)
        features = max(round(self.feature_share * values.shape[1]), round(values.shape[1] ** 0.5))
        forest = RandomForestClassifier(
            self.trees,
            max_features=features,
            class_weight="balanced",
            max_samples=min(len(truth), 2000),
            random_state=self.seed % 2**32,
        )
        yield flatten(forest.fit(values, truth))

    def _logits(self, inputs: Inputs) -> np.ndarray:
        return np.log(votes(self.arrays_, joined(inputs)) + 1 / self.trees)


def flatten(forest: RandomForestClassifier) -> Arrays:
    """All trees' nodes in one numbering. A leaf is its own child."""
    trees = [each.tree_ for each in forest.estimators_]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    children = [
        root
        + np.where(
            tree.children_left < 0, np.arange(tree.node_count), [tree.children_left, tree.children_right]
        ).T
        for tree, root in zip(trees, roots, strict=True)
    ]
    return {
        "roots": roots,
        "children": np.concatenate(children),
        "feature": np.concatenate([tree.feature.clip(min=0) for tree in trees]),
        "threshold": np.concatenate([tree.threshold for tree in trees]),
        "shares": np.concatenate([tree.value[:, 0] for tree in trees]),
    }


def votes(forest: Arrays, values: np.ndarray) -> np.ndarray:
    """[patients, classes]: every patient walks down every tree at once."""
    nodes = np.tile(forest["roots"], (len(values), 1))
    for _ in forest["feature"]:
        right = np.take_along_axis(values, forest["feature"][nodes], axis=1) > forest["threshold"][nodes]
        nodes, before = forest["children"][nodes, right.astype(int)], nodes
        if (nodes == before).all():
            break
    return forest["shares"][nodes].mean(axis=1)
