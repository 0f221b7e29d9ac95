"""Writers of a samples × features table, and of a sheet of samples, as other tools save them."""

import csv
import gzip
import warnings
import zipfile

import anndata
import mudata
import numpy as np
import pandas as pd
from scipy import sparse


def plain(table, path, corner="feature", **options):
    """Features in rows."""
    table.T.to_csv(path, **{"sep": "\t", "index_label": corner, **options})
    return path


def with_lines(path, above="", below="", encoding="utf-8"):
    path.write_bytes((above + path.read_text() + below).encode(encoding))
    return path


def ids(table, change):
    return table.rename(index=change)


def cbioportal(table, path):
    rows = table.T.rename_axis("Hugo_Symbol")
    pd.concat([pd.Series(0, rows.index, name="Entrez_Gene_Id"), rows], axis=1).to_csv(
        path, sep="\t", na_rep="NA"
    )
    return path


def firehose(table, path):
    head, *rest = (
        plain(ids(table, lambda name: f"{name[:12]}-01A-11R-A12D-07"), path, "Hybridization REF")
        .read_text()
        .splitlines()
    )
    path.write_text(
        "\n".join([head, "\t".join(["gene_id", *["normalized_count"] * len(table)]), *rest]) + "\n"
    )
    return path


def geo(table, path):
    plain(table, path, "ID_REF", quoting=csv.QUOTE_NONNUMERIC, na_rep="null")
    accessions = "\t".join(f'"{name}"' for name in table.index)
    above = f'!Series_title\t"A study, of tumours"\n\n!Sample_geo_accession\t{accessions}\n'
    with_lines(path, f"{above}!series_matrix_table_begin\n", "!series_matrix_table_end\n")
    path.write_bytes(gzip.compress(path.read_bytes(), 1))
    return path


def feature_counts(table, path):
    notes = pd.DataFrame(
        {"Chr": "chr1;chr1", "Start": 11, "End": 99, "Strand": "+", "Length": 88}, table.columns
    )
    rows = pd.concat([notes, ids(table, lambda name: f"out/{name}.sorted.bam").T], axis=1)
    rows.to_csv(path, sep="\t", index_label="Geneid")
    return with_lines(path, '# Program:featureCounts v2; Command:"featureCounts" "-a" "genes.gtf"\n')


def r_table(table, path):
    rows = ids(table, lambda name: name.replace("-", ".")).T
    lines = (
        " ".join([f'"{name}"', *("NA" if np.isnan(x) else str(x) for x in row)])
        for name, row in zip(rows.index, rows.to_numpy(), strict=True)
    )
    path.write_text("\n".join([" ".join(f'"{name}"' for name in rows), *lines]) + "\n")
    return path


def excel(table, path):
    with pd.ExcelWriter(path := path.with_suffix(".xlsx")) as book:
        pd.DataFrame({"Read me": ["Made in the lab"]}).to_excel(book, sheet_name="About", index=False)
        table.T.to_excel(book, sheet_name="Values", startrow=2, index_label="gene")
        book.sheets["Values"]["A1"] = "Table S1. Measurements"
    return path


def zipped(table, path):
    with zipfile.ZipFile(path.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.write(plain(table, path), "table.tsv")
    return path.with_suffix(".zip")


def parquet(table, path):
    table.to_parquet(path)
    return path


def h5ad(table, path, sheet=None):
    values = sparse.csr_array(table.to_numpy())
    obs = table[[]] if sheet is None else sheet.loc[table.index]
    anndata.AnnData(values, obs.copy(), table.T[[]]).write_h5ad(path)
    return path


def h5mu(tables, path, sheet):
    with warnings.catch_warnings(action="ignore"):  # Layers may share a gene's name.
        data = mudata.MuData({name: anndata.AnnData(table) for name, table in tables.items()})
        data.obs[sheet.columns] = sheet
        data.write_h5mu(path)
    return path


def gdc(table, path):
    """A folder of single-sample files, with the cart's sheet."""
    for number, (_, values) in enumerate(table.iterrows()):
        (path / f"{number}").mkdir(parents=True)
        rows = pd.DataFrame(
            {"gene_name": "x", "gene_type": "protein_coding", "unstranded": 7, "tpm_unstranded": values}
        )
        head, _, body = rows.to_csv(sep="\t", index_label="gene_id").partition("\n")
        text = f"# gene-model: GENCODE v36\n{head}\nN_unmapped\t\t\t5\t\nN_ambiguous\t\t\t5\t\n{body}"
        (path / f"{number}" / f"f{number}.star_gene_counts.tsv").write_text(text)
    names = [f"f{number}.star_gene_counts.tsv" for number in range(len(table))]
    cart = pd.DataFrame(
        {"File ID": range(len(table)), "File Name": names, "Sample ID": table.index.str[:12] + "-01A"}
    )
    cart.to_csv(path / "gdc_sample_sheet.2024-01-01.tsv", sep="\t", index=False)
    return path


MATRICES = {
    "xena": lambda table, path: plain(ids(table, lambda name: f"{name[:12]}-01"), path, "sample"),
    "xena-gdc": lambda table, path: plain(
        ids(table, lambda name: f"{name[:12]}-01A"), path.with_suffix(".gz")
    ),
    "cbioportal": cbioportal,
    "firehose": firehose,
    "linkedomics": lambda table, path: plain(
        ids(table, lambda name: name.replace("-", ".")), path, "attrib_name"
    ),
    "geo": geo,
    "featurecounts": feature_counts,
    "r-table": r_table,
    "r-csv2": lambda table, path: plain(table, path, "", sep=";", decimal=",", na_rep="NA"),
    "samples-in-rows": lambda table, path: plain(ids(table, str.lower).T, path, "id", sep=","),
    "shuffled": lambda table, path: plain(table.iloc[::-1], path.with_suffix(".bz2"), sep=","),
    "titled": lambda table, path: with_lines(
        plain(table, path, sep=","), "\ufeffMy results\n,,\n\n", "\n,,,\n"
    ),
    "utf-16": lambda table, path: with_lines(plain(table, path), encoding="utf-16"),
    "windows": lambda table, path: plain(
        table, path, "Gène", sep=",", lineterminator="\r\n", encoding="cp1252"
    ),
    "excel": excel,
    "zip": zipped,
    "parquet": parquet,
    "h5ad": h5ad,
    "gdc": gdc,
}


def clinical(sheet, path):
    above = "".join(
        "#" + "\t".join([word] * (1 + sheet.shape[1])) + "\n" for word in ("Title", "Text", "STRING", "1")
    )
    return with_lines(plain(sheet.T, path, "PATIENT_ID"), above)


def geo_characteristics(sheet, path):
    rows = [["!Sample_characteristics_ch1", *(f"{name}: " + cells)] for name, cells in sheet.items()]
    geo(pd.DataFrame({"1007_s_at": 1.5, "1053_at": 2.5}, sheet.index), path)
    path.write_bytes(
        "".join("\t".join(row) + "\n" for row in rows).encode() + gzip.decompress(path.read_bytes())
    )
    return path


SHEETS = {
    "csv": lambda sheet, path: plain(sheet.T, path, "sample", sep=","),
    "cbioportal": clinical,
    "firehose": lambda sheet, path: plain(ids(sheet, str.lower), path, "Hybridization REF"),
    "linkedomics": lambda sheet, path: plain(
        ids(sheet, lambda name: name.replace("-", ".")), path, "attrib_name"
    ),
    "geo": geo_characteristics,
    "excel": lambda sheet, path: excel(sheet.T, path),
    "parquet": parquet,
    "h5ad": lambda sheet, path: h5ad(pd.DataFrame({"gene": 1.0}, sheet.index), path, sheet),
}
