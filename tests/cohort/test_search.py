import numpy as np
import pandas as pd
import pytest

from core.cohort.cohort import Layer, make_cohort
from core.cohort.search import find_features

FEATURES = {
    "methylation": ["HER2", "ESR1"],
    "mirna": ["hsa-mir-2115", "hsa-mir-21", "hsa-mir-210"],
    "mrna": ["ERBB2IP|55914", "ERBB2|2064", "TP53BP1|7158", "TP53|7157"],
}


@pytest.fixture(scope="module")
def named():
    values = {
        kind: pd.DataFrame(np.eye(3, len(names)), list("abc"), names) for kind, names in FEATURES.items()
    }
    return make_cohort({kind: Layer(kind, table) for kind, table in values.items()})


@pytest.mark.parametrize(
    ("wanted", "exact"),
    [
        ("miR-21", ["hsa-mir-21"]),
        (" mir21", ["hsa-mir-21"]),
        ("hsa-miR-21-5p", ["hsa-mir-21"]),
        ("HER2", ["ERBB2|2064", "HER2"]),
        ("erbb2", ["ERBB2|2064", "HER2"]),
        ("p53", ["TP53|7157"]),
        ("ERB", []),
        ("(", []),
    ],
)
def test_exact_names_and_aliases_come_first_in_every_layer(named, wanted, exact):
    found = find_features(named, wanted)
    assert found.loc[found["exact"], "feature"].tolist() == exact == found["feature"].tolist()[: len(exact)]


def test_part_of_a_name_finds_what_holds_it(named):
    assert find_features(named, "mir-21")["feature"].tolist() == ["hsa-mir-21", "hsa-mir-2115", "hsa-mir-210"]
