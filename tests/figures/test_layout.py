from itertools import combinations

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from core.figures.layout import place_nodes

PAIRS = st.tuples(st.integers(0, 40), st.integers(0, 40)).filter(lambda pair: pair[0] != pair[1])


@given(st.lists(PAIRS, min_size=1, max_size=80))
def test_no_label_lies_on_another_or_under_an_edge(pairs):
    edges = pd.DataFrame(pairs, columns=["source", "target"]).astype(str)
    boxes = pd.DataFrame({"size": 16, "width": 90.0, "height": 18.0}, pd.unique(edges.to_numpy().ravel()))
    places = place_nodes(edges, boxes, 820)
    labels, half = places[["label_x", "label_y"]].to_numpy(), np.array([44.9, 8.9])
    assert places["label_x"].between(44, 776).all()
    for one, other in combinations(labels, 2):
        assert (np.abs(one - other) >= 2 * half).any()
    starts, ends = (places.loc[edges[end], ["x", "y"]].to_numpy() for end in ("source", "target"))
    along = np.linspace(starts, ends, 100).reshape(-1, 1, 2)
    assert not (np.abs(along - labels) < half).all(axis=2).any()
