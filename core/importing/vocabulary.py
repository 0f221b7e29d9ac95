"""What tools and labs call the columns and rows that are not measurements."""

import re
from collections.abc import Iterable

_BREAK = r"[\W_]"


def _whole(*names: str) -> re.Pattern[str]:
    """To match a whole name. A space in these patterns stands for any separator, or none."""
    return re.compile("|".join(names).replace(" ", r"[\s_.-]?"), re.IGNORECASE)


def _word(*words: str) -> re.Pattern[str]:
    """To find a word in a name. The word is the first group."""
    return re.compile(rf"(?:^|{_BREAK})({_whole(*words).pattern})(?:$|{_BREAK})", re.IGNORECASE)


def flat(name: str) -> str:
    """A heading in the form in which it is compared, since R and spreadsheets respell them."""
    return re.sub(_BREAK, "", name).casefold()


def name_shape(name: str) -> str:
    """A name with 0 for each number in it, so that K1 and K12 are alike."""
    return re.sub(r"\d+", "0", name)


_ID = "(id|identifier|barcode|code|key|no|nr|num|number|name|#)"
_PERSON = "(patient|pat|pt|case|subject|subj|donor|participant|individual|person|animal|mouse)"

# The heading of a table's first column.
ID_NAME = _whole(
    "(sample|patient|case|subject|gene|feature|probe|mirna|attrib)s? (id|name|symbol)?",
    "id(_ref)?",
    "barcode",
    "hybridization ref",
    "hugo_symbol",
)
SAMPLE_ID = _whole(rf"_?(tumou?r )?(sample|specimen)s? {_ID}?\.?")
PATIENT_ID = _whole(rf"_?((unique|bcr|study|anonymi[sz]ed) )?{_PERSON} {_ID}?\.?", "pid", "mrn", "u?subjid")
# Headings of numbers that stand for something, and so must keep every digit.
ANY_ID = _whole(SAMPLE_ID.pattern, PATIENT_ID.pattern, "run", r"(.*[\s_.])?(ids?|identifier|barcode|date)")
# What pandas, R and readr call the row numbers that they save.
ROW_NUMBER = _whole(
    "", r"(unnamed:|column|level) \d+", r"x(\.\d)?", r"\.\.\.\d+", "index", "row( names?)?", "#"
)
FEATURE_ID = _word(
    "genes?|features?|probes?|proteins?|assay|symbol|mirnas?|analyte|target|transcript|metabolite|cpg",
    "variable|accession",
)

# Columns that describe a feature, even where they hold numbers or start with blanks.
ABOUT_FEATURES = _whole(
    "(entrez|ncbi) (gene)? (id)?|(hugo|gene) (symbol|name|id|type)|symbol|name|description",
    "transcript_id|chr(om(osome)?)?|start|end|strand|(gene |eff(ective)?_)?length|position|cytoband",
    r"locus id|genomic_coordinate|mean|average|total|unnamed: \d+||probe id|gene id|control type",
)
STATISTIC = _word(
    "(adj )?[pq] val(ue)?s?|p adj|fdr|detection|(abs )?call|log2? (fc|fold change)|fold change",
    "base mean|ave expr|lfc se|std (err|dev)|n beads",
)
# Columns of a table of features that summarise each, or its identification.
NO_SAMPLE = _word(
    "score|stat|sd|cv|variance|median|mean|average|avg|min|max|peptides|psms|coverage|mol weight|mw|kda",
    "charge|m/z|number of|ms/ms|gc content|mapinfo",
)
CLINICAL = _word(
    "age|sex|gender|race|ethnicity|bmi|weight|height|smok(er|ing)|menopaus(e|al)|grade|stage|size",
    "purity|cellularity|nodes|diagnosis|treatment|therapy|response|responder|relapse|recurrence|outcome",
    "status|event|death|dead|died|survival|follow up|os|pfs|dfs|rfs|dss|time|days|months|years?|batch",
    "plate|site|cent(re|er)|cohort|replicate|visit|rin|pmi|score|ecog|ihc|pct|percent|label|subtype",
    "class|group|cluster|condition",
)
# NanoString's column that tells genes from controls.
CODE_CLASS = _whole("code class", "class name")
_CLASSES = _word(
    "labels?", "(sub)?class(es|ification)?", "subtypes?", "pam50", "diagnosis", "groups?", "condition"
)


def names_classes(names: Iterable[str]) -> bool:
    """Whether any of these headings is like one of the samples' classes, and not the features'."""
    likely = (name for name in names if _CLASSES.search(name))
    return any(not FEATURE_ID.search(name) and not CODE_CLASS.fullmatch(name) for name in likely)
