"""Where the catalogue's cohorts are published, pinned to a revision where the host allows it."""

from ..io.downloads import Remote

_GITHUB = "https://raw.githubusercontent.com/"
_MOGONET = f"{_GITHUB}txWang/MOGONET/32d9066b7fe289b3f7cdb496a5668834079c274c"
_CLCLSA = f"{_GITHUB}MIILab-MTU/CLCLSA/0eb7292758b661ad9c982aaf640e82de107b16cd"
_DATAHUB = (
    "https://media.githubusercontent.com/media/cBioPortal/datahub/165bd77077b03038f9c2ee104959eb474770b2a9"
)
_XENA = "https://{}-hub.s3.us-east-1.amazonaws.com/download/"
_BLOBS = {
    "BRCA": {
        "1_featname.csv": "060ea7ba5f0d82eab6dde8ec5c29ba010aa841f5",
        "1_te.csv": "d34625f7875308260b4b83b584c5b8eeffd621da",
        "1_tr.csv": "f9592a73980ecb37f332b7a6d9b57b5a99078090",
        "2_featname.csv": "08fd266a1de90339d08e5afc2672a44ba0f98e04",
        "2_te.csv": "ac5dd437b58659090eb6934e7e3a4a9a52a4a553",
        "2_tr.csv": "c58c38acd33f14dd99295c6eb629cc56885af98e",
        "3_featname.csv": "291dd56ba3c6c2dc7cdd74bded4e457fe15bf290",
        "3_te.csv": "7f8a67831896b6302f446dca88f0aeac71103635",
        "3_tr.csv": "08e7b9a8c490892df01a474973c3e53efc76beb7",
        "labels_te.csv": "44fd92df634fa828e26c9a6766af640987a294ae",
        "labels_tr.csv": "500c4965cfb07b192ddee944a022d02e2481ef30",
    },
    "ROSMAP": {
        "1_featname.csv": "dc4bfc4e49d8bc69747cb70ecfc84df0c67396cc",
        "1_te.csv": "c52d01e785471c42a17f0aaeeae5c65822214978",
        "1_tr.csv": "e35c70223b8506acf45ee46509356db39ea70ea4",
        "2_featname.csv": "cba7bb0ad97f10021443b60707a4017badb0a236",
        "2_te.csv": "c2cc6718934085d74a4260c6268e4f023dad7ce3",
        "2_tr.csv": "64378292cd1ce30af3e2b4462e25de05f498fbc6",
        "3_featname.csv": "8bde03a76f6ca52aef334fea33f34406adbc5218",
        "3_te.csv": "266f6f6292f1bf8305c20b9362bdb033d6bc5ea5",
        "3_tr.csv": "7a5e82a9a2d08b58be531c6c6e9dd657d956a626",
        "labels_te.csv": "6773b84fcd8e2526d020f7f7f3c9440290bff9c7",
        "labels_tr.csv": "535f5fa69c9b2e61f1f31ca6e278c24c5f033f63",
    },
    "KIPAN": {
        "1_featname.csv": "efd1de42518b3759a75729a954b479582f701e6e",
        "1_te.csv": "297866cb6e03d91acaf8f580378e9e78492188d1",
        "1_tr.csv": "cdb502dcc03c6eef6a464c45996a5db91717d4bf",
        "2_featname.csv": "2bc917ddfcfc2fdad5246804114bdba8d375c136",
        "2_te.csv": "a06c55583e79eb5b12bd90dbf1a6b21c187be863",
        "2_tr.csv": "83c391430e03d75ba29bd975da41585925084c45",
        "3_featname.csv": "e00f5c194dcaa371a94c66efb89331cd3a481126",
        "3_te.csv": "7d18dee3bd7e7b2075b8d466beb32773cac299dc",
        "3_tr.csv": "f8f1b228794d9ea6da30c94222a347790b5c85ea",
        "labels_te.csv": "d7d1cf54aa0284b0358b72e60c7d63ebe3630f62",
        "labels_tr.csv": "0324c7bedabe569eae8c1959d8a749216600a455",
    },
    "LGG": {
        "1_featname.csv": "a1874ae2363ec5ebe798217ba99f3b53f91750e0",
        "1_te.csv": "67f214ad932d3419b344cebe9cf586f8909c5b6e",
        "1_tr.csv": "6ac586d711e3806e36cf6c283d405fe28c32c83e",
        "2_featname.csv": "fc6630c85d8ea1352f250a045771fd13d315e14d",
        "2_te.csv": "9a0ede247f8da51abc87b7dcdce18833a7b4c459",
        "2_tr.csv": "9419a04e5ea4351cbccb6eb9308c0f496711a6d3",
        "3_featname.csv": "12635b41485c5ad57d723ba7c83a35184d85e9e5",
        "3_te.csv": "7e93b060dc1132d785acdcb3442fa1dcf5c082ce",
        "3_tr.csv": "ee59a9303699a589ef9f5a2901da91035ecf4884",
        "labels_te.csv": "16fed7c38b7b09cffd5de92158ac04bbe4708c03",
        "labels_tr.csv": "b0a82b2603717509157c645e6557a13a2b02bef2",
    },
}
_METABRIC = {
    "data_mrna_illumina_microarray": "4470069455a4ed38ffed5d12513e468bbf5b9a57d66fa1162e7bd9a64889ab7a",
    "data_methylation_promoters_rrbs": "da392afb80a296ed0571ca186d12b9080ec11334d164a57b03d375f56a61c484",
    "data_cna": "45c9bb67a8ec460de599e88b6c4a9a3014e0c43e443f6c94848cfe2fc4c99a0e",
    "data_clinical_patient": "2a6bbadc6e4b2b07c0505559d438da959fc5c9aba55c7194abc394e2d6454995",
    "data_clinical_sample": "9a2291e065e2a0a5337b4eaeb09836e70b1bc3e1ed17714a013b53515697e6dc",
}

METABRIC = tuple(
    Remote(f"{_DATAHUB}/public/brca_metabric/{name}.txt", f"sha256:{digest}")
    for name, digest in _METABRIC.items()
)
TCGA_BRCA = (
    *(
        Remote(f"{_XENA.format('gdc')}TCGA-BRCA.{name}.tsv.gz")
        for name in ("star_tpm", "methylation450", "mirna")
    ),
    Remote(
        f"{_XENA.format('tcga-xena')}TCGA.BRCA.sampleMap%2FBRCA_clinicalMatrix",
        saved_as="BRCA_clinicalMatrix",
    ),
)


def benchmark(folder: str) -> tuple[Remote, ...]:
    """MOGONET's repository has two of the benchmarks, and CLCLSA's has the other two."""
    home = _MOGONET if folder in ("BRCA", "ROSMAP") else _CLCLSA
    return tuple(
        Remote(f"{home}/{folder}/{name}", f"git:{digest}") for name, digest in _BLOBS[folder].items()
    )
