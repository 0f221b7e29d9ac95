"""The formats that can be imported, one a file."""

from . import (
    anndata_file,
    diann,
    gct,
    gdc,
    genomestudio,
    geo,
    gistic,
    maf,
    maxquant,
    mogonet,
    nanostring,
    nsolver,
    parquet,
    plain_table,
    quantifiers,
    r_data,
    single_column,
    spectronaut,
    star,
    unreadable,
    workbook,
)

# The most particular first: the last takes any file for a table of text.
FORMATS = (
    # By the file's name or its first bytes.
    mogonet.FORMAT,
    anndata_file.FORMAT,
    r_data.FORMAT,
    unreadable.FORMAT,
    nanostring.FORMAT,
    workbook.FORMAT,
    # By the header, of Parquet or of text.
    diann.FORMAT,
    spectronaut.FORMAT,
    parquet.FORMAT,
    # By the first lines of text.
    geo.FORMAT,
    gct.FORMAT,
    maf.FORMAT,
    gistic.FORMAT,
    maxquant.FORMAT,
    genomestudio.FORMAT,
    nsolver.FORMAT,
    gdc.FORMAT,
    quantifiers.FORMAT,
    star.FORMAT,
    single_column.FORMAT,
    plain_table.FORMAT,
)
