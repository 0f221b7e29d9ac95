"""Each tool's own output, made up in its layout."""

import io
import tarfile
import zipfile

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import rdata

from core.common.errors import AmbiguityError, InputError
from core.importing.pipeline import import_cohort
from core.importing.proposals import propose_labels, propose_layers, skipped_parts
from core.importing.request import ImportRequest, LayerRequest
from core.io import archives
from tests.importing import layouts
from tests.importing.conftest import said


def layer(files, *paths, name="assay", **options):
    """The layer that these files give, and the report."""
    request = ImportRequest((LayerRequest(name, paths, **options),), files.write("labels.csv", files.sheet))
    cohort = import_cohort(request)
    return cohort.layers[name], cohort


def same(found, expected):
    assert found.values.shape == expected.shape
    np.testing.assert_allclose(found.values.loc[expected.index, expected.columns], expected, atol=1e-4)


@pytest.fixture
def proteins(files):
    """Intensities by accession, and each accession's gene."""
    accessions = [f"P{10_000 + number}" for number in range(20)]
    return (2 ** (files.table + 14)).round().set_axis(accessions, axis=1), pd.Series(
        files.table.columns, accessions
    )


def long_report(proteins, names):
    """Two precursors for each protein and run, and a doubtful one for a protein of its own."""
    table, genes = proteins
    rows = table.rename_axis("run").reset_index().melt("run", var_name="group")
    rows = pd.concat([rows.assign(q=0.001), rows.assign(q=0.002), rows[:1].assign(group="P99999", q=0.2)])
    return rows.assign(gene=rows["group"].map(genes), precursor=np.arange(len(rows))).rename(columns=names)


@pytest.mark.parametrize("saved", ["tsv", "parquet"])
def test_dianns_main_report(files, proteins, saved):
    names = {"run": "Run", "group": "Protein.Group", "gene": "Genes", "value": "PG.MaxLFQ", "q": "PG.Q.Value"}
    report = long_report(proteins, names)
    content = report.to_parquet(index=False) if saved == "parquet" else report.to_csv(sep="\t", index=False)
    found, cohort = layer(files, files.write("report", content))
    same(found, np.log2(proteins[0] + 1))
    assert cohort.graph.nodes["symbol"].tolist() == proteins[1].tolist()
    assert "1 row was left out for over 0.01 in 'PG.Q.Value'" in said(cohort)


def test_dianns_matrix_with_paths_for_names(files, proteins):
    about = pd.DataFrame({"Protein.Names": "x_HUMAN", "Genes": proteins[1], "N.Sequences": 4})
    runs = proteins[0].rename(index=lambda name: f"D:\\raw\\2024_run_{name}.raw").T
    text = pd.concat([about, runs], axis=1).to_csv(sep="\t", index_label="Protein.Group")
    same(layer(files, files.write("report.pg_matrix.tsv", text))[0], np.log2(proteins[0] + 1))


def test_spectronauts_long_report_and_its_pivot(files, proteins):
    names = {
        "run": "R.FileName",
        "group": "PG.ProteinGroups",
        "gene": "PG.Genes",
        "value": "PG.Quantity",
        "q": "PG.Qvalue",
    }
    text = long_report(proteins, names).to_csv(sep="\t", index=False, decimal=",")
    same(layer(files, files.write("report.xls", text))[0], np.log2(proteins[0] + 1))

    table = proteins[0].astype(object)
    table.iloc[0, 0] = "Filtered"
    columns = {"PG.Genes": proteins[1]}
    for number, (run, row) in enumerate(table.iterrows(), start=1):
        columns |= {
            f"[{number}] {run}.d.PG.NrOfPrecursorsIdentified": 3,
            f"[{number}] {run}.d.PG.Quantity": row,
        }
    found, _ = layer(
        files,
        files.write("pivot.tsv", pd.DataFrame(columns).to_csv(sep="\t", index_label="PG.ProteinGroups")),
    )
    same(found, np.log2(proteins[0].mask(table == "Filtered") + 1))


def test_maxquants_other_quantities_can_be_asked_for(files, proteins):
    table = proteins[0].T
    parts = [
        table.add_prefix("Intensity ") * 2,
        table.add_prefix("iBAQ ") * 4,
        table.add_prefix("LFQ intensity "),
    ]
    file = files.write(
        "proteinGroups.txt",
        pd.concat(parts, axis=1).assign(Intensity=9).to_csv(sep="\t", index_label="Protein IDs"),
    )
    same(layer(files, file)[0], np.log2(proteins[0] + 1))
    same(layer(files, file, quantity="ibaq")[0], np.log2(4 * proteins[0] + 1))
    with pytest.raises(InputError, match="is a sample's 'Top3'"):
        layer(files, file, quantity="Top3")


def transcripts(files, write):
    """A folder with each gene's TPM split between two transcripts. `write` saves one sample's."""
    tpm = 2**files.table
    genes = pd.Series(
        np.repeat(tpm.columns, 2), [f"ENST{number:011}.{number % 3 + 1}" for number in range(40)]
    )
    for sample, row in tpm.iterrows():
        (folder := files.folder / "out" / sample).mkdir(parents=True)
        (folder / "run_info.json").write_text("{}")
        (folder / "flenDist.txt").write_text("0\t0.1\t0.2\n")
        write(folder, pd.Series(row[genes].to_numpy() * np.tile([0.25, 0.75], 20), genes.index), genes)
    return files.folder / "out", np.log2(tpm + 1), genes


def kallisto(folder, tpm, genes):
    table = pd.DataFrame({"length": 900, "eff_length": 700.5, "est_counts": tpm * 3, "tpm": tpm})
    table.to_csv(folder / "abundance.tsv", sep="\t", index_label="target_id")


def test_transcripts_are_summed_by_a_map_and_kept_without_one(files):
    folder, expected, genes = transcripts(files, kallisto)
    found, cohort = layer(files, folder)
    assert found.values.shape == (30, 40)
    assert "add a table named tx2gene.csv" in said(cohort)
    gene_map = files.write(
        "tx2gene.csv", genes.rename(lambda name: name.partition(".")[0]).to_csv(header=False)
    )
    same(layer(files, folder, gene_map)[0], expected)
    counts = layer(files, folder, gene_map, quantity="est_counts")[0]
    np.testing.assert_allclose((2**counts.values - 1).sum(axis=1), 1e6, rtol=1e-4)


@pytest.mark.parametrize("level", ["genes", "isoforms"])
def test_rsem(files, level):
    def rsem(folder, tpm, genes):
        table = pd.DataFrame(
            {"gene_id": genes, "length": 900, "expected_count": tpm * 3, "TPM": tpm, "FPKM": tpm / 2}
        )
        if level == "genes":
            table = table.groupby("gene_id").sum().assign(**{"transcript_id(s)": "a,b"})
        table.to_csv(
            folder.parent / f"{folder.name}.{level}.results",
            sep="\t",
            index_label="gene_id" if level == "genes" else "transcript_id",
        )

    folder, expected, _ = transcripts(files, rsem)
    same(layer(files, folder)[0], expected)


@pytest.mark.parametrize(
    ("forward", "taken"), [(0.95, "forward"), (0.05, "reverse"), (0.52, "unstranded"), (0.72, None)]
)
def test_stars_strand_is_asked_for_only_when_the_reads_leave_it_open(files, forward, taken):
    (folder := files.folder / "star").mkdir()
    for sample, row in (2**files.table * 100).round().iterrows():
        table = pd.DataFrame({1: row, 2: (row * forward).round(), 3: (row * (1 - forward)).round()}).astype(
            int
        )
        (folder / f"{sample}ReadsPerGene.out.tab").write_text(
            "N_unmapped\t9\t9\t9\n" + table.to_csv(sep="\t", header=False)
        )
        (folder / f"{sample}Log.final.out").write_text("Started job on | today\n")
    if not taken:
        with pytest.raises(AmbiguityError, match="--quantity assay=CHOICE"):
            layer(files, folder)
    found, cohort = layer(files, folder, quantity="" if taken else "reverse")
    assert f"'{taken or 'reverse'}' was taken" in said(cohort)
    assert found.values.shape == (30, 20)


def test_featurecounts_files_of_one_sample_each(files):
    counts = (2**files.table * 10).round().astype(int)
    (folder := files.folder / "counts").mkdir()
    for sample in counts.index:
        layouts.feature_counts(counts.loc[[sample]], folder / f"{sample}.txt")
        (folder / f"{sample}.txt.summary").write_text("Status\tx\nAssigned\t5\n")
    same(layer(files, folder, scale="linear")[0], np.log2(counts + 1))


def test_nsolvers_custom_export_is_scaled_by_its_housekeeping_genes(files):
    counts = (2**files.table * 10).round()
    depth = pd.Series(np.arange(30) % 4 + 1, counts.index)
    rows = counts.assign(ACTB=500, GAPDH=2000, **{"POS_A(128)": 9000, "NEG_A(0)": 3}).mul(depth, axis=0).T
    about = pd.DataFrame(
        {
            "Accession #": "NM_1",
            "Class Name": ["Endogenous"] * 20 + ["Housekeeping"] * 2 + ["Positive", "Negative"],
            "Avg Count": 5.5,
            "%CV": 0.3,
        },
        rows.index,
    )
    head, _, body = (
        pd.concat([about, rows.rename(columns="20240101_run_{}_01.RCC".format)], axis=1)
        .to_csv(index_label="Probe Name")
        .partition("\n")
    )
    text = f"{head}\nBinding Density,,,,{',0.5' * 30}\nLane ID,,,,{',1' * 30}\n{body}"
    found, cohort = layer(files, files.write("export.csv", text))
    same(found, np.log2(counts.assign(ACTB=500, GAPDH=2000) + 1))
    assert "2 features are control probes" in said(cohort)


def test_genomestudios_expression_export_under_its_header(files):
    columns = {"SYMBOL": files.table.columns}
    for sample, row in files.table.iterrows():
        columns |= {
            f"{sample}.AVG_Signal": row.to_numpy(),
            f"{sample}.Detection Pval": 0.01,
            f"{sample}.Avg_NBEADS": 20,
        }
    table = pd.DataFrame(columns, [f"ILMN_{number}" for number in range(20)]).to_csv(
        sep="\t", index_label="PROBE_ID"
    )
    above = "[Header]\nGSGX Version\t1.9.0\nNormalization\tnone\n[Sample Probe Profile]\n"
    same(layer(files, files.write("probes.txt", above + table))[0], files.table)


def maf(samples):
    rows = [(gene, effect, sample) for sample, mutations in samples.items() for gene, effect in mutations]
    table = pd.DataFrame(rows, columns=["Hugo_Symbol", "Variant_Classification", "Tumor_Sample_Barcode"])
    return "#version gdc-1.0.0\n" + table.to_csv(sep="\t", index=False)


def test_a_maf_for_each_sample_and_silent_mutations(files):
    samples = {
        "P000": [("TP53", "Missense_Mutation"), ("TP53", "Nonsense_Mutation"), ("MYC", "Silent")],
        "P001": [("PTEN", "Frame_Shift_Del"), ("MYC", "3'UTR")],
        "P002": [("TP53", "Silent")],
    }
    expected = pd.DataFrame({"TP53": [1, 0, 0], "PTEN": [0, 1, 0]}, list(samples))
    same(layer(files, files.write("all.maf", maf(samples)))[0], expected)
    paths = [files.write(f"{number}.maf", maf({name: samples[name]})) for number, name in enumerate(samples)]
    same(layer(files, *paths)[0], expected)


def test_gistic(files):
    calls = (files.table - 6).round().clip(-2, 2)
    about = pd.DataFrame({"Locus ID": range(20), "Cytoband": "1p36.33"}, calls.columns)
    found, _ = layer(
        files,
        files.write(
            "all_thresholded.by_genes.txt",
            pd.concat([about, calls.T], axis=1).to_csv(sep="\t", index_label="Gene Symbol"),
        ),
    )
    same(found, calls)
    assert (found.kind, found.recipe["scale"]) == ("copy-number", "as-is")

    peaks = ["Amplification Peak  1", "Amplification Peak  1 - CN values"]
    about = pd.DataFrame(
        {
            "Descriptor": "17q12 ",
            "Wide Peak Limits": "chr17:1-9",
            "q values": 1e-9,
            "Amplitude Threshold": "0: t<0.1",
        },
        peaks,
    )
    lesions = pd.concat([about, pd.DataFrame([calls["ERBB2"].abs(), files.table["ERBB2"]], peaks)], axis=1)
    found, _ = layer(
        files, files.write("all_lesions.conf_90.txt", lesions.to_csv(sep="\t", index_label="Unique Name"))
    )
    same(found, calls["ERBB2"].abs().to_frame("Amplification Peak 1 17q12"))


@pytest.mark.parametrize("version", ["1.2", "1.3"])
def test_gct(files, version):
    table = files.table.T.copy()
    table.insert(0, "Description", "na")
    head, _, body = table.to_csv(sep="\t", index_label="Name").partition("\n")
    rows = (
        "\t".join(["label", "na", *files.sheet["label"]])
        + "\n"
        + "\t".join(["age", "na", *["50.5"] * 30])
        + "\n"
    )
    text = (
        f"#1.2\n20\t30\n{head}\n{body}" if version == "1.2" else f"#1.3\n20\t30\t1\t2\n{head}\n{rows}{body}"
    )
    np.testing.assert_allclose(files.values(text, text if version == "1.3" else None), files.table, 1e-6)
    with pytest.raises(InputError, match="should have 20 rows by its second line, and has 19"):
        files.values(text[: text.rindex("\n", 0, -1) + 1])


def test_a_long_table_with_its_labels_and_several_values(files):
    rows = (
        files.table.rename_axis("sample")
        .reset_index()
        .melt("sample", var_name="gene", value_name="expression")
    )
    rows = rows.assign(label=rows["sample"].map(files.sheet["label"]), p_value=0.5).sample(
        frac=1, random_state=0
    )
    cohort = files.cohort(text := rows.to_csv(), text)
    same(cohort.layers["mrna"], files.table)
    assert cohort.labels.to_dict() == files.sheet["label"].to_dict()
    with pytest.raises(AmbiguityError, match="'expression', 'count'"):
        files.cohort(text := rows.assign(count=3).to_csv())
    np.testing.assert_allclose(
        files.values(text, quantity="Expression")[files.table.columns], files.table, 1e-6
    )
    with pytest.raises(InputError, match=r"is a long table, and has .* more than once"):
        files.cohort(pd.concat([rows, rows[:1]]).to_csv(index=False))


def for_r(frame):
    """rdata cannot write pandas' own type for text."""
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("str"), object))
    return frame.set_axis(frame.index.astype(object)).set_axis(frame.columns.astype(object), axis=1)


def test_rs_lists_and_data_frames(files):
    rdata.write_rda(
        path := files.folder / "study.RData", {"expr": for_r(files.table.T), "pheno": for_r(files.sheet)}
    )
    cohort = import_cohort(ImportRequest(tuple(propose_layers([path])), tuple(propose_labels([path]))))
    same(cohort.layers["expr"], files.table)
    assert cohort.labels.to_dict() == files.sheet["label"].to_dict()
    rdata.write_rds(path := files.folder / "wide.rds", for_r(files.table.join(files.sheet)))
    same(import_cohort(ImportRequest((LayerRequest("mrna", path),), path)).layers["mrna"], files.table)
    with pytest.raises(InputError, match="is in R's format, but is damaged"):
        files.cohort(b"X\n\0\0\0\x03" + bytes(40))
    rdata.write_rds(path, "just a word")
    with pytest.raises(InputError, match="holds no matrix"):
        layer(files, path)


def test_one_of_anndatas_layers_can_be_chosen(files):
    layers = {"raw": files.table.to_numpy() + 1, "logged": files.table.to_numpy()}
    anndata.AnnData(None, files.table[[]], files.table.T[[]], layers=layers).write_h5ad(
        path := files.folder / "x.h5ad"
    )
    with pytest.raises(AmbiguityError, match="Which of its layers"):
        layer(files, path)
    same(layer(files, path, quantity="logged")[0], files.table)


def test_a_cart_of_two_assays_as_a_zip(files):
    files.sheet.index = files.table.index = [f"TCGA-A1-A0{number:02}" for number in range(30)]
    cart = layouts.gdc(files.table, files.folder / "cart")
    sheet = pd.read_csv(listed := next(cart.glob("gdc_*")), sep="\t")
    for number in range(30):
        (cart / f"{number}" / f"m{number}.level3betas.txt").write_text(
            f"cg00000029\t0.{number:02}\ncg00000108\tNA\ncg00000109\t0.5\n"
        )
    pd.concat(
        [sheet, sheet.assign(**{"File Name": [f"m{number}.level3betas.txt" for number in range(30)]})]
    ).to_csv(listed, sep="\t")
    with zipfile.ZipFile(path := files.folder / "gdc_download.zip", "w") as archive:
        for file in cart.rglob("*"):
            archive.write(file, file.relative_to(cart))
    cohort = import_cohort(
        ImportRequest(tuple(propose_layers([path])), files.write("labels.csv", files.sheet))
    )
    assert {name: each.values.shape for name, each in cohort.layers.items()} == {
        "mrna": (30, 20),
        "methylation": (30, 2),
    }
    with pytest.raises(AmbiguityError, match="several assays"):
        layer(files, path)


def test_an_archive_stays_in_its_folder_and_within_the_limits(files, monkeypatch):
    with tarfile.open(path := files.folder / "odd.tar", "w") as archive:
        for name in "../../up.txt", "/top.txt":
            member = tarfile.TarInfo(name)
            member.size = 1
            archive.addfile(member, io.BytesIO(b"x"))
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, "elsewhere"
        archive.addfile(link)
    archives.unpack(path, folder := files.folder / "a" / "b")
    assert sorted(each.name for each in folder.iterdir()) == ["top.txt", "up.txt"]
    monkeypatch.setattr(archives, "MOST_FILES", 1)
    with pytest.raises(InputError, match="more files than the limit of 1"):
        archives.unpack(path, folder)
    with pytest.raises(InputError, match="cut short"):
        layer(files, files.write("cut.tar", path.read_bytes()[:513]))


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"BAM\x01" + bytes(9), "aligned reads"),
        (b"@read1\nACGTACGTACGT\n+\nFFFFFFFFFFFF\n", "raw reads"),
        (b"##fileformat=VCFv4.2\n#CHROM\tPOS\n1\t2\n", "vcf2maf"),
        (b"IDAT\x03\0\0\0", "minfi"),
        (b"[CEL]\nVersion=3\n", "RMA"),
        (b'<?xml version="1.0"?>\n<indexedmzML>', "mass spectra"),
        (b"%%MatrixMarket matrix\n2 2 1\n1 1 1\n", "Matrix Market"),
        (b"<!DOCTYPE html><html>Not found", "web page"),
        (b"Sample\tChromosome\tStart\tEnd\tSegment_Mean\nP000\t1\t1\t9\t0.2\n", "Run GISTIC"),
        (
            b"gene,baseMean,log2FoldChange,pvalue,padj\nMYC,9.5,1.2,0.01,0.2\nMET,7.5,0.2,0.5,0.9\n",
            "has statistics",
        ),
    ],
)
def test_what_cannot_be_read_is_named(files, content, named):
    with pytest.raises(InputError, match=named):
        files.cohort(content)


def test_another_programs_hdf5_is_named(files):
    with h5py.File(path := files.folder / "abundance.h5", "w") as file:
        file["est_counts"] = [1.0]
    with pytest.raises(InputError, match=r"Give the abundance\.tsv beside it"):
        layer(files, path)


def test_a_workbooks_sheets_are_judged_by_what_they_hold(files):
    sheets = {
        "README": pd.DataFrame({"Sheet": ["a", "b"], "Holds": ["Our genes", "Beta values"]}).set_index(
            "Sheet"
        ),
        "Sample values": files.table,
        "Patient methylation": files.table.T / 14,
        "Sheet4": files.sheet.assign(age=range(30, 60)),
    }
    with pd.ExcelWriter(path := files.folder / "study.xlsx") as book:
        for name, table in sheets.items():
            table.to_excel(book, sheet_name=name)
    cohort = import_cohort(ImportRequest(tuple(propose_layers([path])), tuple(propose_labels([path]))))
    assert {name: each.kind for name, each in cohort.layers.items()} == {
        "Sample values": "mrna",
        "Patient methylation": "methylation",
    }
    assert skipped_parts([path]) == ["README (study.xlsx)"]
    assert "were skipped: 'README'" in said(cohort)
    same(layer(files, path, name="methylation")[0], files.table / 14)
