"""The layers that are taken from PyTorch Geometric."""

import warnings

with warnings.catch_warnings():
    # PyG calls it when it is imported, for layers that are not used here. A user can do nothing about that.
    warnings.filterwarnings("ignore", "`torch.jit.script` is not supported", FutureWarning)
    from torch_geometric.nn import GATConv, GCNConv

__all__ = ["GATConv", "GCNConv"]
