"""GISTIC's tables of copy number: by gene, by chromosome arm, and by lesion."""

from dataclasses import replace

from ...common.errors import InputError
from ...kinds.copy_number import COPY_NUMBER
from ..grid import Grid, Stated
from ..parsing.numbers import read_grid
from ..request import FEATURES_IN_ROWS, LayerRequest
from .format import Format, Source

ABOUT_LESIONS = (
    *("Unique Name", "Descriptor", "Wide Peak Limits", "Peak Limits", "Region Limits", "q values"),
    *(
        "Residual q values after removing segments shared with higher peaks",
        "Broad or Focal",
        "Amplitude Threshold",
    ),
)


def _layout(source: Source) -> str:
    if source.find("Unique Name") and source.find("Wide Peak Limits"):
        return "lesions"
    if source.find("Segment_Mean", "seg.mean", "Seg.CN") and source.find("Chromosome", "chrom", "chr"):
        return "segments"
    genes = (
        source.find("Gene Symbol", "Hugo_Symbol")
        and source.find("Locus ID", "Gene ID")
        and source.find("Cytoband")
    )
    return "table" if genes or source.find("Chromosome Arm") else ""


def _grid(source: Source, request: LayerRequest) -> Grid:
    if _layout(source) == "segments":
        raise InputError(
            f"{source.table.name} lists segments of copy number, which differ from sample to sample. Run "
            "GISTIC on it, and give its all_thresholded.by_genes.txt or all_data_by_genes.txt."
        )
    grid = _lesions(source, request) if _layout(source) == "lesions" else read_grid(source.table, request)
    genes = source.find("Gene Symbol", "Hugo_Symbol")
    return replace(grid, stated=Stated(COPY_NUMBER.name, "as-is", FEATURES_IN_ROWS, genes))


def _lesions(source: Source, request: LayerRequest) -> Grid:
    """Each peak is listed twice: as a call of 0, 1 or 2, which is taken, and with its values."""
    about, peak, band = (
        set(map(source.find, ABOUT_LESIONS)),
        source.find("Unique Name"),
        source.find("Descriptor"),
    )
    grid = source.read(request, [peak, band], [name for name in source.header if name and name not in about])
    grid = grid.take_rows(~grid.text[peak].str.endswith("CN values").to_numpy())
    names = (grid.text[peak].str.replace(r"\s+", " ", regex=True) + " " + grid.text.get(band, "")).str.strip()
    return replace(grid, text=names.to_frame(peak)).noting(
        "Each of GISTIC's peaks was read as its call of 0, 1 or 2"
    )


FORMAT = Format(recognises=lambda source: bool(_layout(source)), grid=_grid)
