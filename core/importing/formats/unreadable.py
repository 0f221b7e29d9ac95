"""Files that hold no table of samples and features. Each is named, with what to give in its place."""

import re
from typing import NoReturn

from ...common.errors import InputError
from ...io.archives import is_archive
from ...io.files import ZIP
from ..parsing.workbook import is_workbook
from .format import Format, Source

_COUNT = "Count its reads with salmon, kallisto, RSEM, STAR or featureCounts, and give that tool's files."
_SEARCH = "Search it with MaxQuant, DIA-NN or Spectronaut, and give that tool's report."
_SAVE = "Save the table from that program as CSV, with the names of its rows and columns."
# What the file starts with, what it is, and the advice.
KNOWN = (
    (rb"BAM\x01|CRAM[\x02-\x04]|@(HD|SQ)\t", "aligned reads (BAM, CRAM or SAM)", _COUNT),
    (rb"@[^\n]*\n[ACGTN]{10}", "raw reads (FASTQ)", _COUNT),
    (rb">[^\n]*\n[A-Za-z*]{20}", "sequences (FASTA)", "Give a table of what was measured in each sample."),
    (rb"##fileformat=VCF|BCF\x02", "variant calls (VCF)", "Make a MAF of it with vcf2maf, and give that."),
    (
        rb"IDAT[\x01\x03]\0",
        "an Illumina array's raw signals (IDAT)",
        "Work out the values with GenomeStudio, minfi or SeSAMe, and give that table.",
    ),
    (
        rb"\[CEL\]|\x40\0\0\0\x04\0\0\0|\x3b\x01\0\0",
        "an Affymetrix array's raw signals (CEL)",
        "Summarise it with RMA, in R's oligo or in TAC, and give that table.",
    ),
    (rb"(?s)<\?xml.*mz(X?ML)|\x01\xa1F\0i\0", "raw mass spectra", _SEARCH),
    (
        rb"%%MatrixMarket",
        "a sparse matrix with no names (Matrix Market)",
        "Read it with its names in scanpy or R, and save it as h5ad or CSV.",
    ),
    (rb"\$FL[23]@", "SPSS data", _SAVE),
    (rb"<stata_dta>", "Stata data", _SAVE),
    (rb"\0{12}\xc2\xea\x81\x60", "SAS data", _SAVE),
    (rb"MATLAB \d", "MATLAB data", _SAVE),
    (
        rb"\x93NUMPY",
        "a NumPy array, which has no names",
        "Save it from pandas as CSV or Parquet, with the names of its rows and columns.",
    ),
    (
        rb"\x80[\x04\x05]\x95",
        "a Python pickle, which is never opened because it can run code",
        "Save the table from pandas as CSV or Parquet.",
    ),
    (rb"7z\xbc\xaf|Rar!\x1a", "a 7-Zip or RAR archive", "Unpack it and give the files."),
    (
        rb"%PDF-|\x89PNG|\xff\xd8\xff|\{\\rtf",
        "a document or a picture",
        "Give the table itself, as Excel or CSV.",
    ),
    (rb"(?i)\s*<(!doctype html|html)", "a web page, as a failed download leaves", "Fetch the table itself."),
    (rb"version https://git-lfs", "a pointer to a file in Git LFS", "Download the file that it stands for."),
)


def _known(source: Source) -> tuple[str, str] | None:
    if source.start.startswith(ZIP) and not (is_workbook(source.path) or is_archive(source.path)):
        return "a document", "Give the table itself, as Excel or CSV."
    return next(((what, advice) for start, what, advice in KNOWN if re.match(start, source.start)), None)


def _refuse(source: Source) -> NoReturn:
    what, advice = _known(source) or ("", "")
    raise InputError(f"{source.path.name} holds {what}. {advice}")


FORMAT = Format(
    recognises=lambda source: _known(source) is not None,
    grid=lambda source, request: _refuse(source),
    sheet=_refuse,
    layers=_refuse,
    has_labels=_refuse,
)
