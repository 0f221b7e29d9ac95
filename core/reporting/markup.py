"""The parts of an HTML file that opens offline. Whatever is given as text stays text."""

import html
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from ..common.errors import DamageError, InputError
from ..figures.columns import heading

# The policy keeps the file from loading anything, whatever a name in it may say.
PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline';
 script-src 'unsafe-inline' 'unsafe-eval'; img-src data: blob:">
<style>body {{font: 15px/1.5 sans-serif; width: 700px; margin: 2em auto; color: #222; background: #fff}}
table {{border-collapse: collapse; font-size: 12px; margin: 1em 0; width: 100%}}
td, th {{border-bottom: 1px solid #ddd; padding: 3px 5px; text-align: left}} pre {{white-space: pre-wrap}}
figure {{margin: 1em 0}} figure, tr {{break-inside: avoid}} h2, h3 {{break-after: avoid}}</style>
<script>{plotly}</script>
{body}</html>"""


def page(title: str, parts: Iterable[str]) -> str:
    return PAGE.format(title=html.escape(title), plotly=get_plotlyjs(), body="\n".join(parts))


def tag(name: str, text: str) -> str:
    return f"<{name}>{html.escape(text)}</{name}>"


def bullets(kind: str, items: list[str]) -> str:
    return f"<{kind}>{''.join(tag('li', item) for item in items)}</{kind}>"


def table(rows: pd.DataFrame, form: str = ".3f") -> str:
    return (
        rows.rename(columns=heading).to_html(
            index=False, border=0, na_rep="–", float_format=lambda value: format(value, form)
        )
        if len(rows)
        else ""
    )


def drawn(figure: go.Figure) -> str:
    body = figure.update_layout(template="plotly_white", width=700).to_html(
        config={"displayModeBar": False}, include_plotlyjs=False, full_html=False
    )
    return f"<figure>{body}</figure>"


@contextmanager
def if_there_is_one() -> Iterator[None]:
    """Leave out a part that this run does not have. One that is damaged must not vanish unremarked."""
    try:
        yield
    except DamageError:
        raise
    except InputError:
        pass
