"""The formats that can be imported, one a file."""

from . import anndata_file, geo, mogonet, parquet, plain_table, single_sample, workbook

# The most particular first: the last takes any file for a table of text.
FORMATS = (
    mogonet.FORMAT,
    parquet.FORMAT,
    anndata_file.FORMAT,
    workbook.FORMAT,
    geo.FORMAT,
    single_sample.FORMAT,
    plain_table.FORMAT,
)
