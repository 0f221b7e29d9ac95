"""Proteins, mutations and copy number, and the scale of each sample."""

import numpy as np
import pandas as pd
import pytest

from core import api
from core.cohort import quality
from core.cohort.report import Report
from core.common.errors import AmbiguityError
from core.figures.biomarkers import value_boxes
from core.figures.network import network_drawing
from core.importing.request import LayerRequest
from core.importing.steps.odd_samples import settle_odd_samples
from core.kinds import hinted_kinds
from core.models.preprocessing import Scaler
from core.results import biology, subnetworks
from tests.importing.conftest import said
from tests.synthetic import fitted_here


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        ("RNA-seq - Copy (2)", "mrna"),
        ("protein_coding_counts", "mrna"),
        ("protein expression", "protein"),
        ("miRNA expression", "mirna"),
        ("data_cna", "copy-number"),
        ("copy_number", "copy-number"),
        ("somatic mutations", "mutation"),
        ("Patient methylation", "methylation"),
        ("Amir's protocol, logistic method, internal", ""),
    ],
)
def test_a_name_hints_at_a_kind_by_whole_words(name, kinds):
    assert hinted_kinds(name) == kinds.split()


def test_a_hint_counts_only_where_the_values_allow_it(files):
    assert (
        files.cohort(2**files.table, layer="rnaseq of the mutation study").layers.popitem()[1].kind == "mrna"
    )
    with pytest.raises(AmbiguityError, match="more than one assay"):
        files.cohort(layer="rna and protein")
    for kind, table in (
        ("mutation", (files.table > 7) * 1),
        ("copy-number", (files.table - 6).round().clip(-2, 2)),
    ):
        assert files.cohort(table, layer="assay").layers["assay"].kind == kind


def test_depth_is_corrected_only_where_samples_differ_in_it(files):
    random = np.random.default_rng(0)
    even = pd.DataFrame(
        2 ** (random.uniform(3, 10, 150) + random.normal(0, 0.5, (30, 150))), files.table.index
    ).add_prefix("G")
    assert files.cohort(even).layers["mrna"].recipe["scale"] == "linear"
    markers = even * 2.0 ** np.outer(np.arange(30) % 2, np.where(np.arange(150) < 120, 2, -2))
    assert files.cohort(markers).layers["mrna"].recipe["scale"] == "linear"
    uneven = even.mul(random.uniform(1, 4, 30), axis=0)
    np.testing.assert_allclose(files.values(uneven), files.values(even, scale="counts"), 1e-5)


@pytest.mark.parametrize(
    ("layer", "usual", "odd"),
    [
        ("mrna", lambda x: x, lambda x: 2**x - 1),
        ("mrna", lambda x: 2**x - 1, lambda x: x),
        ("mrna", lambda x: x, lambda x: x * np.log(2)),
        ("protein", lambda x: x + 12, lambda x: 2 ** (x + 12) - 1),
        ("methylation", lambda x: x / 20, lambda x: x * 5),
        ("methylation", lambda x: x * 5, lambda x: x / 20),
    ],
)
def test_samples_on_another_scale_are_named_and_can_be_converted(files, layer, usual, odd):
    table = files.table + 2
    mixed = pd.concat([odd(table[:2]), usual(table[2:])])
    with pytest.raises(AmbiguityError, match="2 samples are on another scale than the rest: 'P000', 'P001'"):
        files.cohort(mixed, layer=layer)
    np.testing.assert_allclose(
        files.values(mixed, layer=layer, odd_samples="convert"), files.values(usual(table), layer=layer), 1e-4
    )


def test_other_logarithms_become_log2(files):
    shifted = files.table + 2.6 * (np.arange(30) < 3)[:, None]
    np.testing.assert_allclose(files.values(shifted), shifted, 1e-5)
    for scale, base in ("ln", np.e), ("log10", 10):
        np.testing.assert_allclose(files.values(files.table / np.log2(base), scale=scale), files.table, 1e-5)


def test_a_zero_is_a_gap_among_intensities_but_not_among_counts_of_spectra(files):
    absent = files.table < 5
    for intensities in files.table + 16, 2 ** (files.table + 16):
        cohort = files.cohort(intensities.mask(absent, 0), layer="protein")
        assert cohort.layers["protein"].values.isna().equals(absent.rename_axis("sample"))
    scores = Scaler.fit(cohort).transform(cohort).values[0]
    assert (scores[absent[sorted(absent)]] < -1).all()
    spectra = (2 ** (files.table - 1)).round().mask(absent, 0) // 8 * 1.0
    assert not files.values(spectra.assign(ALB=900), layer="protein").isna().any(axis=None)
    assert (
        not files.values(intensities.mask(absent, 0), layer="protein", zeros="measured").isna().any(axis=None)
    )


def test_strangers_who_share_their_few_mutations_are_no_copies(files):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.random((30, 60)) < 0.08, files.table.index).add_prefix("G") * 1
    table.iloc[1] = table.iloc[0]
    for layer in "mutations", "markers":
        cohort = files.cohort(table, layer=layer)
        assert cohort.samples["patient"].is_unique
        assert not quality.warnings(cohort)


def test_a_rare_mutation_does_not_outweigh_a_common_one(files):
    table = pd.DataFrame({"TP53": np.arange(30) % 2, "PTEN": np.arange(30) == 0}, files.table.index) * 1
    cohort = files.cohort(table.replace(0, np.nan), layer="mutations")
    assert "read as not detected, so zero" in said(cohort)
    assert np.ptp(Scaler.fit(cohort).transform(cohort).values[0], axis=0) == pytest.approx([2, 2])
    assert quality.alterations(cohort.layers["mutations"]).sum() == 16
    bars = value_boxes(cohort.layers["mutations"].values["TP53"], cohort.labels, cohort.classes).data
    assert [(bar.type, list(bar.y)) for bar in bars] == [("bar", [0.5] * 3)] * 2


@pytest.mark.slow
def test_their_markers_reach_pathways_and_subnetworks(files):
    random, truth = np.random.default_rng(0), np.arange(30) % 3
    calls = pd.DataFrame(random.random((30, 20)) < 0.1, *files.table.axes) * 1
    calls["ERBB2"] |= (truth == 1) & (np.arange(30) > 12)
    proteins = (files.table + random.normal(14, 1, (30, 20))).T.reset_index(names="Genes")
    proteins.index = [f"P{10_000 + number}" for number in range(20)]
    more = [
        files.layer("proteins", proteins),
        files.layer("mutations", calls),
        files.layer("cnv", 2 * calls - random.integers(0, 2, (30, 20))),
    ]
    cohort = files.cohort(more=more)
    assert set(cohort.graph.edges["relation"]) == {"protein-gene", "mutation-gene", "copy-gene"}
    run = fitted_here("kinds", cohort, models=("gcoanet",))
    assert set(biology.gene_layers(run)) == set(cohort.layers)
    assert (
        next(iter(biology.marker_genes(run, "gcoanet", "A", layer="proteins").markers))
        == files.table.columns[0]
    )
    subnetwork = subnetworks.subnetwork(run, "B", picture="paper")
    assert set(subnetwork.nodes["kind"]) == {"mrna", "protein", "mutation", "copy-number"}
    assert "<polygon" in network_drawing(subnetwork).svg()
    assert set(api.table(run, "metrics", models="gcoanet", without="cnv")["model"]) == {"gcoanet"}


def test_a_sample_whose_lesser_features_are_pressed_down_has_no_other_base():
    random = np.random.default_rng(0)
    values = random.exponential(3, 400) + random.normal(0, 0.2, (30, 400))
    request, samples = LayerRequest("mirna", ()), dict(enumerate(map(str, range(30))))
    rebased, pressed = values.copy(), values.copy()
    rebased[0] *= np.log(2)
    pressed[0] *= np.where(values[0] > 12, 0.9, 0.63)
    assert settle_odd_samples(pressed, samples, "mirna", request, "file", Report()) is pressed
    with pytest.raises(AmbiguityError, match="another scale"):
        settle_odd_samples(rebased, samples, "mirna", request, "file", Report())
