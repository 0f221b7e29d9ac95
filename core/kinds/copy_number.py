"""Copy number by gene: GISTIC's calls from −2 to 2, log ratios, or numbers of copies."""

from .kind import Kind, Relation, same_gene

COPY_NUMBER = Kind(
    name="copy-number",
    hint=r"\bs?cn[av]s?\b|cnv|copy ?(number|no\b|num\b)|\bgistic",
    possible=lambda found: found.typical <= 100,
    telling=lambda found: found.whole == 1 and -2 <= found.least < 0 and found.most <= 2,
    likely_scale=lambda found: "as-is",
    levels=False,
    relation=Relation("copy-gene", same_gene, sign=1, title="Its copies"),
    title="Copy number",
    shape="triangle-down",
    mark="copies",
)
