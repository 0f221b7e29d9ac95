"""What to import. Whatever is left at `auto` or blank is worked out from the files."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..common.errors import InputError
from ..common.settings import check_settings, setting
from ..common.wording import listing
from ..io.storage import check_name
from ..kinds import KINDS
from ..knowledge.promoters import ANNOTATIONS
from ..knowledge.targets import SHIPPED

AUTO = "auto"
SAMPLES_IN_ROWS, FEATURES_IN_ROWS = "samples-in-rows", "features-in-rows"
SCALES = ("counts", "linear", "log", "beta", "percent", "m-values", "z-scores", "as-is")


@dataclass(frozen=True)
class LayerRequest:
    """`files` is one table, or the files or folder of single samples that make one up.

    With `alone`, the file of a single sample is enough.
    """

    name: str
    files: tuple[Path, ...]
    alone: bool = False
    kind: str = setting(
        AUTO, "What was measured. Protein and copy number are 'other'.", choices=(AUTO, *KINDS)
    )
    scale: str = setting(AUTO, "What the numbers in the file are.", choices=(AUTO, *SCALES))
    orientation: str = setting(
        AUTO, "What a row of the file is.", choices=(AUTO, FEATURES_IN_ROWS, SAMPLES_IN_ROWS)
    )
    decimal: str = setting(AUTO, "The decimal mark.", choices=(AUTO, "point", "comma"))
    blanks: str = setting(AUTO, "What an empty cell means.", choices=(AUTO, "missing", "zero"))
    part: str = setting("", "The sheet of a workbook, or the modality of an h5mu file.")
    id_column: str = setting("", "The column that names each row.")
    annotations: str = setting("", "Columns of numbers that are not measurements, separated by commas.")


@dataclass(frozen=True)
class ImportRequest:
    """`labels` are sheets of samples or patients, which are joined. `rename` maps a class to its new name,
    and merges those given the same one. `edges` are the user's own lists of regulators and genes.
    """

    layers: tuple[LayerRequest, ...]
    labels: tuple[Path, ...]
    rename: Mapping[str, str] = field(default_factory=dict)
    drop: tuple[str, ...] = ()
    edges: tuple[Path, ...] = ()
    targets: tuple[str, ...] = SHIPPED
    label_column: str = setting("", "The column that holds the classes.")
    batch_column: str = setting("", "The column that holds the site or batch.")
    patient_column: str = setting("", "The column that tells which samples come from one patient.")
    time_column: str = setting("", "The column that holds the survival time.")
    event_column: str = setting("", "The column that tells whether that time ended in the event.")
    labels_part: str = setting("", "The sheet of a workbook that holds the labels.")
    keep_normals: bool = setting(False, "Keep TCGA's normal tissue, as samples of their own.")
    cluster: str = setting(
        AUTO,
        "Merge nearby methylation probes. Auto spares a sparse panel.",
        choices=(AUTO, "always", "never"),
    )
    promoters: str = setting(ANNOTATIONS[0], "Whose transcript starts define promoters.", choices=ANNOTATIONS)

    def check(self) -> None:
        names = [check_name(layer.name, "layer") for layer in self.layers]
        if not names or not self.labels:
            raise InputError("A cohort needs at least one file of measurements, and a file of labels.")
        if repeated := {name for name in names if names.count(name) > 1}:
            raise InputError(f"Two layers are named {listing(repeated)}. Give each its own name.")
        if bool(self.time_column) != bool(self.event_column):
            raise InputError("Survival needs both a column of times and a column of events.")
        for part in (self, *self.layers):
            check_settings(part)
