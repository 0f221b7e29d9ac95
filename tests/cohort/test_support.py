import numpy as np
import pandas as pd
import pytest

from core.cohort.cohort import Layer, make_cohort
from core.cohort.support import edge_support
from core.knowledge.gene_links import gene_links
from core.knowledge.tables import table

GENES = table("genes").query("gene_type == 'protein-coding'")["symbol"][2000:2400].tolist()


def measured(patients, effect=0.0, *, classes=0.0, purity=0.0, seed=0):
    """The first 20 genes follow their methylation by `effect`. All may share a class or purity with it."""
    random, ids = np.random.default_rng(seed), pd.Index([f"P{number:03}" for number in range(patients)])
    truth = np.arange(patients) % 2
    shared = (classes * truth + purity * random.normal(size=patients))[:, None] * random.normal(size=400)
    genes, cpgs = random.normal(size=(2, patients, 400))
    genes[:, :20] += effect * cpgs[:, :20]
    layers = {"mrna": genes + shared, "methylation": cpgs - shared}
    return make_cohort(
        {kind: Layer(kind, pd.DataFrame(values, ids, GENES)) for kind, values in layers.items()},
        pd.DataFrame({"label": truth}, ids),
    )


def supported(cohort):
    return edge_support(cohort).query("supported and relation == 'cpg-gene'")["target"]


@pytest.mark.parametrize("patients", [60, 600])
def test_planted_regulation_is_supported_on_few_patients_as_on_many(patients):
    found = supported(measured(patients, -1, classes=2, purity=1))
    assert found.isin(GENES[:20]).sum() >= 18
    assert (~found.isin(GENES[:20])).sum() <= 3


@pytest.mark.parametrize("patients", [12, 60, 600])
@pytest.mark.parametrize("shared", [{}, {"classes": 3}, {"purity": 1.5}])
def test_what_the_classes_or_purity_explain_is_no_support(patients, shared):
    assert edge_support(measured(patients, **shared))["supported"].sum() <= 1


def test_methylation_that_rises_with_its_gene_is_not_supported():
    edges = edge_support(measured(200, 1)).query("relation == 'cpg-gene' and target in @GENES[:20]")
    assert (edges["partial_correlation"] > 0.4).all()
    assert not edges["supported"].any()


def test_replicates_and_outliers_make_no_edge():
    cohort = measured(60)
    layers = {
        name: Layer(name, pd.concat(layer.values.add_suffix(f"-{copy}", axis=0) for copy in range(8)))
        for name, layer in cohort.layers.items()
    }
    samples = pd.concat(cohort.samples.add_suffix(f"-{copy}", axis=0) for copy in range(8))
    assert supported(make_cohort(layers, samples)).empty
    layers = {name: Layer(name, layer.values.copy()) for name, layer in measured(200).layers.items()}
    layers["mrna"].values.iloc[0, 0], layers["methylation"].values.iloc[0, 0] = 8, -8
    assert supported(make_cohort(layers, measured(200).samples)).empty


def test_genes_are_linked_by_place_or_by_interaction():
    links = gene_links(pd.Series(["GRB7", "ERBB2", "CDK1", "CCNB1", "OR4F5"]))
    found = links.set_index(["source", "target"])["relation"].to_dict()
    assert (found["ERBB2", "GRB7"], found["CCNB1", "CDK1"]) == ("locus", "interaction")
    assert not links.isin(["OR4F5"]).any(axis=None)
