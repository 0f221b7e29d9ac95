"""Zeroing each node in turn, without a pass over the whole graph for each.

A node reaches only its neighbours in a round. So this follows the changes of (zeroed node, reached node)
pairs through the rounds, and then corrects the two sums of each attention pool.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from .network import GcoaNetwork
from .relation import Relation
from .relational_conv import RelationalConv


@dataclass(frozen=True, eq=False)
class Changes:
    """Within one layer: zeroing `cause[i]` adds `amount[i]`, [patients, width], to the state of `node[i]`."""

    cause: Tensor
    node: Tensor
    amount: Tensor


def ablated_logits(network: GcoaNetwork, values: Sequence[Tensor], present: Tensor, layer: int) -> Tensor:
    """[nodes, patients, classes] for the nodes of one layer."""
    states = network.embed(values, present)
    nodes = [
        torch.arange(len(state) if number == layer else 0, device=present.device)
        for number, state in enumerate(states)
    ]
    changes = [Changes(own, own, -state[own]) for own, state in zip(nodes, states, strict=True)]
    for convolution in network.convolutions:
        sums = convolution(states, network.relations)
        states = [network.activation(total) for total in sums]
        changes = [
            Changes(
                each.cause, each.node, network.activation(total[each.node] + each.amount) - state[each.node]
            )
            for each, total, state in zip(
                _spread(changes, convolution, network.relations, sums), sums, states, strict=True
            )
        ]
    causes = len(nodes[layer])
    pools = [
        _pool(network, number, states[number], each, causes).flatten(0, 1)
        for number, each in enumerate(changes)
    ]
    return network.classify(pools, present.repeat(causes, 1))[0].unflatten(0, (causes, -1))


def _spread(
    changes: list[Changes], convolution: RelationalConv, relations: Sequence[Relation], sums: list[Tensor]
) -> list[Changes]:
    """The changes to a round's sums. They are linear in the changes to its input."""
    parts = [[Changes(each.cause, each.node, each.amount @ convolution.root)] for each in changes]
    for relation, weight in zip(relations, convolution.weight, strict=True):
        source, outgoing = changes[relation.source_layer], relation.outgoing
        counts = outgoing.degree[source.node]
        pair = torch.repeat_interleave(counts)
        firsts = outgoing.starts[source.node] - counts.cumsum(0) + counts
        edge = firsts[pair] + torch.arange(len(pair), device=pair.device)
        amount = (source.amount @ weight)[pair] * outgoing.weights[edge, None, None]
        parts[relation.target_layer].append(Changes(source.cause[pair], outgoing.nodes[edge], amount))
    joined = []
    for own, total in zip(parts, sums, strict=True):
        keys, place = torch.cat([each.cause * len(total) + each.node for each in own]).unique(
            return_inverse=True
        )
        amount = total.new_zeros(len(keys), *total.shape[1:]).index_add_(
            0, place, torch.cat([each.amount for each in own])
        )
        joined.append(Changes(keys // len(total), keys % len(total), amount))
    return joined


def _pool(network: GcoaNetwork, layer: int, states: Tensor, changes: Changes, causes: int) -> Tensor:
    """[causes, patients, width]. Double precision keeps the subtraction of a dominant node exact enough."""
    readout, offsets = network.readouts[layer], network.offsets(layer)
    scores = readout.scores(states, offsets).double()
    total = scores.logsumexp(dim=0)
    old, after = (scores - total).exp()[:, :, None], states[changes.node] + changes.amount
    new = (readout.scores(after, offsets[changes.node]) - total).exp()[:, :, None]
    weighted = old * states
    numerator = (
        weighted.sum(0)
        .repeat(causes, 1, 1)
        .index_add_(0, changes.cause, new * after - weighted[changes.node])
    )
    denominator = old.sum(0).repeat(causes, 1, 1).index_add_(0, changes.cause, new - old[changes.node])
    return (numerator / denominator).to(states.dtype)
