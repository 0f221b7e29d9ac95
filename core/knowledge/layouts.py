"""Read the official files of the knowledge sources into tidy tables."""

from pathlib import Path
from typing import Any

import pandas as pd

from ..io.files import open_bytes
from .genes import match_genes

HUMAN = "9606"
WEAKEST_TARGETSCAN_SCORE = -0.2


def probes(manifest: Path) -> pd.DataFrame:
    """`probe, chrom, position`, counted from 1."""
    rows = _read(manifest, usecols=["probeID", "CpG_chrm", "CpG_beg"]).dropna().drop_duplicates("probeID")
    position = pd.to_numeric(rows["CpG_beg"]).astype(int) + 1
    return pd.DataFrame({"probe": rows["probeID"], "chrom": rows["CpG_chrm"], "position": position})


def gencode(gtf: Path) -> pd.DataFrame:
    """`entrez, chrom, strand, tss` for each transcript start, as in the shipped table."""
    with open_bytes(gtf) as stream:
        lines = [line.decode().split("\t") for line in stream if b"\ttranscript\t" in line]
    rows = (
        pd.DataFrame(lines)
        .iloc[:, [0, 3, 4, 6, 8]]
        .set_axis(["chrom", "start", "end", "strand", "tags"], axis=1)
    )
    by_id, by_name = (
        _entrez(rows["tags"].str.extract(f'{tag} "([^"]+)"')[0]) for tag in ("gene_id", "gene_name")
    )
    rows = rows.assign(
        entrez=by_id.fillna(by_name), tss=rows["start"].where(rows["strand"] == "+", rows["end"])
    )
    return (
        rows[["entrez", "chrom", "strand", "tss"]]
        .dropna()
        .astype({"entrez": int, "tss": int})
        .drop_duplicates()
    )


def targetscan(summary: Path, families: Path) -> pd.DataFrame:
    """`mature_acc, entrez` for human pairs with a conserved site and a strong enough score."""
    sites, score = "Total num conserved sites", "Cumulative weighted context++ score"
    rows = _read(summary, usecols=["Gene Symbol", "miRNA family", "Species ID", sites, score])
    strong = (pd.to_numeric(rows[sites]) > 0) & (pd.to_numeric(rows[score]) <= WEAKEST_TARGETSCAN_SCORE)
    rows = rows[strong & (rows["Species ID"] == HUMAN)]
    members = _read(families, usecols=["Seed+m8", "Species ID", "MiRBase Accession"])
    pairs = rows.assign(entrez=_entrez(rows["Gene Symbol"])).merge(
        members, left_on=["miRNA family", "Species ID"], right_on=["Seed+m8", "Species ID"]
    )
    pairs = pairs.rename(columns={"MiRBase Accession": "mature_acc"})[["mature_acc", "entrez"]]
    return pairs.dropna().astype({"entrez": int}).drop_duplicates()


def string(links: Path, info: Path) -> pd.DataFrame:
    """`gene_a, gene_b, score` from 0 to 1, each pair once."""
    symbols = _read(info, quoting=3).set_index("#string_protein_id")["preferred_name"]
    rows = _read(links, sep=" ")
    one, other = (rows[end].map(symbols).astype("str") for end in ("protein1", "protein2"))
    pairs = {"gene_a": one.where(one < other, other), "gene_b": other.where(one < other, one)}
    return (
        pd.DataFrame({**pairs, "score": rows["combined_score"].astype(int) / 1000}).dropna().drop_duplicates()
    )


def dgidb(interactions: Path) -> pd.DataFrame:
    """`gene, drug, types, score, approved, antineoplastic`. Version 4 leaves the flags missing."""
    with open_bytes(interactions) as stream:
        comments = next(number for number, line in enumerate(stream) if not line.startswith(b"#"))
    spellings = {
        "gene": ("gene_name",),
        "drug": ("drug_name",),
        "types": ("interaction_types", "interaction_type"),
        "score": ("interaction_score", "interaction_group_score"),
        "approved": ("drug_is_approved", "approved"),
        "antineoplastic": ("drug_is_antineoplastic", "anti_neoplastic"),
    }
    rows = _read(interactions, skiprows=comments, quoting=3)
    rows = rows.rename(columns={old: new for new, olds in spellings.items() for old in olds})
    rows = rows.reindex(columns=list(spellings)).astype("str").dropna(subset=["gene", "drug"])
    for flag in "approved", "antineoplastic":
        rows[flag] = rows[flag].str.lower().map({"true": True, "false": False}).astype("boolean")
    return rows.assign(score=pd.to_numeric(rows["score"])).drop_duplicates()


def kegg(links: Path, names: Path) -> pd.DataFrame:
    """`term_id, name, entrez`."""
    members, terms = _read(links, names=["term_id", "entrez"]), _read(names, names=["term_id", "name"])
    for rows in members, terms:
        rows["term_id"] = rows["term_id"].str.removeprefix("path:")
    terms["name"] = terms["name"].str.removesuffix(" - Homo sapiens (human)")
    return terms.merge(members.assign(entrez=members["entrez"].str.removeprefix("hsa:").astype(int)))


def _read(path: Path, sep: str = "\t", **options: Any) -> pd.DataFrame:
    with open_bytes(path) as stream:
        return pd.read_csv(stream, sep=sep, dtype="str", **options)


def _entrez(names: pd.Series) -> pd.Series:
    return names.map(match_genes(names.dropna().unique().tolist()).set_index("feature")["entrez"])
