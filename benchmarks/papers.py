"""Figures that the two papers report, to set beside ours."""

# Accuracy and macro-F1 (GCOA-Net's table 1 and MOGOLA's table 2).
BREAST = {"gcoanet": "0.912, 0.852", "mogola": "0.895, 0.878"}
# Mean and worst accuracy over five held-out sites (GCOA-Net's section 3.5).
SITES = {"gcoanet": "0.903, 0.872"}
# Accuracy (MOGOLA's tables 2 and 3).
ROSMAP = {"mogola": "0.879"}
KIDNEY = {"mogola": "0.999"}
# Accuracy by the layers left out (GCOA-Net's section 3.5), for the model trained with masking.
MISSING = {
    (): 0.906,
    ("mrna",): 0.882,
    ("methylation",): 0.895,
    ("mirna",): 0.905,
    ("methylation", "mirna"): 0.865,
}
# The change in accuracy on breast tumours (GCOA-Net's table 4 and section 3.5; MOGOLA's tables 4 to 6).
ABLATIONS = {
    "gcoanet: no graph penalty": -0.009,
    "gcoanet: no message passing": -0.021,
    "gcoanet: no miRNA edges": -0.011,
    "gcoanet: no CpG edges": -0.014,
    "gcoanet: rewired": -0.032,
    "gcoanet: no masking": 0.006,
    "mogola: no graph": -0.045,
    "mogola: no gate": -0.007,
    "mogola: no omics attention": -0.014,
    "mogola: self-attention": -0.010,
    "mogola: VCDN": -0.023,
    "mogola: GAT-GAT-GCN": -0.007,
    "mogola: GAT-GCN-GAT": -0.010,
    "mogola: GAT-GCN-GCN": -0.007,
    "mogola: GCN-GAT-GAT": -0.006,
}
