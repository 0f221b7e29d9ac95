"""Figures that the two papers report, to set beside ours."""

# Accuracy and macro-F1 (GCOA-Net's table 1 and MOGOLA's table 2).
BREAST = {"gcoanet": "0.912, 0.852", "mogola": "0.895, 0.878"}
# Mean and worst accuracy over five held-out sites (GCOA-Net's section 3.5).
SITES = {"gcoanet": "0.903, 0.872"}
# Accuracy on BRCA, ROSMAP and KIPAN (MOGOLA's tables 2 and 3). Its BSPLSDA is DIABLO.
_MOGOLA = {
    "mogola": ("0.895", "0.879", "0.999"),
    "lasso": ("0.746", "0.740", "0.978"),
    "xgboost": ("0.782", "0.775", "0.993"),
    "fcnn": ("0.765", "0.755", "0.991"),
    "diablo": ("0.639", "0.733", "0.919"),
    "cf": ("0.820", "0.784", "0.992"),
    "tmc": ("0.843", "0.888", "0.997"),
    "gmu": ("0.811", "0.776", "0.977"),
    "mogonet": ("0.821", "0.825", "0.997"),
    "mmdynamics": ("0.865", "0.821", "0.999"),
    "clclsa": ("0.848", "0.824", "0.999"),
    "mosgat": ("0.873", "0.830", "0.999"),
}
BRCA, ROSMAP, KIDNEY = ({model: row[place] for model, row in _MOGOLA.items()} for place in range(3))
# The accuracies that GCOA-Net's section 3.1 states.
TCGA = {"gcoanet": "0.912", "svm": "0.866", "random-forest": "0.825", "mobrca-net": "0.891"}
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
