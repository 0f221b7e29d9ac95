import numpy as np
import pytest
import torch
from torch.testing import assert_close
from torch_geometric.nn import RGCNConv

from core.cohort.cohort import Layer, make_cohort
from core.knowledge.rewiring import rewire
from core.models.gcoanet.attention import AttentionPool
from core.models.gcoanet.model import NO_EDGES, GcoaNet
from core.models.gcoanet.relation import Relation
from core.models.gcoanet.relational_conv import RelationalConv
from core.models.gcoanet.tanh import tanh
from tests.synthetic import GENES, QUICK, tables

SIZES, PATIENTS, WIDTH = (7, 5, 3), 4, 6


@pytest.fixture
def links():
    """CpG→gene, gene→CpG and miRNA→gene, in no order and with some nodes unlinked."""
    torch.manual_seed(0)
    cpgs, genes = torch.tensor([4, 0, 1, 1, 3]), torch.tensor([2, 2, 0, 6, 5])
    mirnas, targets = torch.tensor([2, 0, 0, 1, 2, 1]), torch.tensor([1, 1, 2, 1, 6, 4])
    return [((1, 0), cpgs, genes), ((0, 1), genes, cpgs), ((2, 0), mirnas, targets)]


def relation(layers, sources, targets):
    return Relation(layers, (SIZES[layers[0]], SIZES[layers[1]]), sources, targets)


def test_the_sparse_form_equals_rgcnconv_in_outputs_and_gradients(links):
    ours, theirs = RelationalConv(WIDTH, 3, identity_start=False), RGCNConv(WIDTH, WIDTH, 3)
    torch.nn.init.normal_(ours.bias)
    theirs.load_state_dict(ours.state_dict())
    nodes, first = sum(SIZES), (0, SIZES[0], SIZES[0] + SIZES[1])
    states = torch.randn(nodes, PATIENTS, WIDTH, requires_grad=True)
    edges = torch.cat([torch.stack([s + first[a], t + first[b]]) for (a, b), s, t in links], dim=1)
    kinds = torch.cat([torch.full((len(s),), number) for number, (_, s, _) in enumerate(links)])
    batched = torch.cat([edges + patient * nodes for patient in range(PATIENTS)], dim=1)

    found = torch.cat(ours(states.split(SIZES), [relation(*link) for link in links]))
    expected = theirs(states.transpose(0, 1).flatten(0, 1), batched, kinds.repeat(PATIENTS))
    expected = expected.unflatten(0, (PATIENTS, nodes)).transpose(0, 1)

    assert_close(found, expected)
    upstream = torch.randn_like(found)
    assert_close(
        torch.autograd.grad(found, [states, ours.weight, ours.root, ours.bias], upstream),
        torch.autograd.grad(expected, [states, theirs.weight, theirs.root, theirs.bias], upstream),
    )


def test_the_graph_penalty_equals_the_mean_over_edges(links):
    layers, sources, targets = links[2]
    mirnas, genes = (torch.randn(SIZES[layer], PATIENTS, WIDTH) for layer in layers)
    expected = (mirnas[sources] - genes[targets]).square().sum(dim=2).mean()
    assert_close(relation(*links[2]).roughness(mirnas, genes), expected)


def test_the_quick_tanh_is_tanh():
    values = torch.linspace(-9, 9, 50, dtype=torch.double, requires_grad=True)
    assert_close(tanh(values), values.tanh())
    assert torch.autograd.gradcheck(tanh, values)


def test_open_gates_change_nothing(links):
    mirnas, edges = torch.randn(SIZES[2], PATIENTS, WIDTH), relation(*links[2])
    assert_close(edges(mirnas, torch.ones(6, PATIENTS)), edges(mirnas))


def test_rewiring_keeps_degrees_and_moves_edges():
    sources, targets = np.nonzero(np.random.default_rng(0).random((30, 40)) < 0.1)
    moved = rewire(sources, targets, 0)
    assert sorted(moved) == sorted(targets)
    pairs = set(zip(sources, moved, strict=True))
    assert len(pairs) == len(targets)
    assert len(pairs & set(zip(sources, targets, strict=True))) < 0.3 * len(targets)


def test_attention_gives_an_excluded_item_no_weight():
    items = torch.randn(3, 1, WIDTH)
    pool, weights = AttentionPool(WIDTH)(items, torch.tensor([[-1e30], [0], [-1e30]]))
    assert weights.flatten().tolist() == [0, 1, 0]
    assert_close(pool, items[1])


def test_kept_genes_bring_their_regulators(cohort):
    model = GcoaNet(**{**QUICK["gcoanet"], "epochs": 1}, genes=3, other_features=1).fit(cohort)
    assert set(model.scaler_.moments["mrna"].index) == set(GENES[:3])
    assert set(GENES[:3]) <= set(model.scaler_.moments["methylation"].index)
    assert set(model.edges_["relation"]) == {"cpg-gene", "mirna-gene"}


def test_it_says_so_when_it_has_no_edges(cohort):
    assert NO_EDGES in GcoaNet(epochs=1).fit(cohort.without(["mrna"])).notes_


def test_as_printed_it_cannot_tell_one_gene_from_another(cohort):
    model = GcoaNet(epochs=1, node_identity=False, depth=0, device="cpu").fit(cohort)
    values, context = model.tensors(model.inputs(cohort))
    swapped = [layer.flip(1) for layer in values]
    assert_close(model.network_(swapped, *context), model.network_(values, *context))


def test_an_unsupported_edge_carries_less(links):
    layers, sources, targets = links[2]
    weights = torch.tensor([1, 0.1, 0.1, 0.1, 1, 1])
    weighted = Relation(layers, (SIZES[2], SIZES[0]), sources, targets, weights)
    mirnas = torch.randn(SIZES[2], PATIENTS, WIDTH)
    assert_close(weighted(mirnas)[1], (mirnas[2] + 0.1 * mirnas[0] + 0.1 * mirnas[1]) / 1.2)
    assert_close(weighted(mirnas)[2], 0.1 * mirnas[0])


@pytest.mark.parametrize("together", [True, False])
def test_genes_alone_have_a_graph_if_they_vary_together(together, tmp_path):
    layers, samples = tables()
    values = layers["mrna"].values
    values["GRB7"] = np.random.default_rng(1).normal(size=len(values)) + 2 * together * values["ERBB2"]
    cohort = make_cohort({"mrna": Layer("mrna", values)}, samples)
    model = GcoaNet(epochs=2).fit(cohort)
    assert model.edges_[["relation", "source", "target"]].to_numpy().tolist() == (
        [["locus", "ERBB2", "GRB7"]] if together else []
    )
    model.save(tmp_path)
    np.testing.assert_allclose(
        GcoaNet.load(tmp_path, cohort).predict_proba(cohort), model.predict_proba(cohort), atol=1e-5
    )
