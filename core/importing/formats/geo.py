"""GEO's series matrices, whose samples are described in the lines above the table."""

import pandas as pd

from .format import Format, Source


def _samples(source: Source) -> pd.DataFrame:
    """GEO writes a sample's characteristics as `key: value`, and not always in the same order."""
    samples: dict[int, dict[str, str]] = {}
    for tag, *cells in source.table.above:
        for place, cell in enumerate(cells):
            if tag.startswith("!Sample_characteristics") and cell:
                key, _, value = cell.partition(":") if ":" in cell else ("characteristics", "", cell)
                samples.setdefault(place, {})[key.strip()] = value.strip()
            elif tag in ("!Sample_geo_accession", "!Sample_title", "!Sample_source_name_ch1"):
                samples.setdefault(place, {})[tag.removeprefix("!Sample_")] = cell
    return pd.DataFrame(samples.values(), dtype="str").fillna("")


FORMAT = Format(
    recognises=lambda source: any(row[0] == "!Sample_geo_accession" for row in source.table.above),
    sheet=_samples,
    has_labels=lambda source: True,
)
