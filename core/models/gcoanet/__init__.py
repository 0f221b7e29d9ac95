"""GCOA-Net: a graph-regularised cross-omics attention network on the molecular graph."""
