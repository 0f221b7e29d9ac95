import numpy as np
import torch
from torch.testing import assert_close

from core.models.geometric import GATConv, GCNConv
from core.models.mogola.gating import ConfidenceGate
from core.models.mogola.graph_encoder import GraphEncoder
from core.models.mogola.linked_attention import OmicsLinkedAttention
from core.models.mogola.model import Mogola
from core.models.mogola.patient_graph import edges_from, nearest_patients
from core.models.mogola.settings import MogolaSettings


def test_neighbours_go_by_angle_and_edges_point_at_the_patient():
    reference = np.array([[1, 0], [9, 1], [0, 1], [1, 9]], dtype=np.float32)
    neighbours = nearest_patients(reference, 1)
    assert edges_from(torch.tensor(neighbours)).tolist() == [[1, 0, 3, 2], [0, 1, 2, 3]]
    assert nearest_patients(reference, 2, np.array([[0.0, 50]])).tolist() == [[2, 3]]


def test_a_new_patient_with_a_training_patients_links_gets_her_embedding():
    reference = np.random.default_rng(0).normal(size=(12, 5)).astype(np.float32)
    encoder = GraphEncoder(reference, 3, MogolaSettings(neighbours=3)).eval()
    assert_close(encoder(encoder.reference[:4], encoder.neighbours[:4]), encoder.embed_reference()[:4])


def test_with_equal_weights_the_graph_layers_are_pygs():
    torch.manual_seed(0)
    reference = np.random.default_rng(0).normal(size=(12, 5)).astype(np.float32)
    settings = MogolaSettings(neighbours=3, own_weight=0, activation="relu", identity_start=False)
    encoder = GraphEncoder(reference, 3, settings).eval()
    hidden, edges = encoder.reference, edges_from(encoder.neighbours)
    for ours, theirs in zip(
        encoder.convolutions, (GCNConv(5, 32), GATConv(32, 32), GCNConv(32, 32)), strict=True
    ):
        theirs.load_state_dict(ours.state_dict())
        hidden = theirs(hidden, edges).relu()
    assert_close(encoder.embed_reference(), hidden)


def test_linked_attention_is_the_papers_double_normalisation():
    torch.manual_seed(0)
    attention, joined = OmicsLinkedAttention(6, heads=2, units=4), torch.randn(5, 6)
    heads = []
    for block in joined.split(3, dim=1):
        by_column = attention.key(block).softmax(dim=0)
        heads.append(attention.value(by_column / by_column.sum(dim=1, keepdim=True)))
    expected = attention.transform(torch.cat(heads, dim=1))
    assert_close(attention(joined), expected)
    attention.remember(joined)
    assert_close(attention.eval()(joined[2:3]), expected[2:3])


def test_confidence_is_trained_towards_the_true_class_probability():
    gate = ConfidenceGate(2, classes=4)
    for parameter in gate.parameters():
        torch.nn.init.zeros_(parameter)
    loss = gate.loss(torch.ones(1, 2), torch.tensor([1]), torch.ones(4))
    assert_close(loss, torch.tensor([np.log(4) + (0.5 - 0.25) ** 2], dtype=torch.float))


def test_both_stages_report_their_losses(cohort):
    epochs = []
    Mogola(epochs=2).fit(cohort, epochs.append)
    stages = [epoch.stage for epoch in epochs if epoch.epoch == 2]
    assert stages == ["graph of methylation", "graph of mirna", "graph of mrna", "fusion"]
