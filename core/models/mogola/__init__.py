"""MOGOLA: patient graphs per layer, gating with confidence, and Omics-Linked Attention."""
