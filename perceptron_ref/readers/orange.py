"""The header of three rows that Orange writes."""

from __future__ import annotations

import re

from .dialect import Dialect
from .layout import SAMPLE_ROWS, Layout
from .text_file import TextFile

ORANGE_TYPE = r"|[cdst]|continuous|discrete|string|text|time|\S+( \S+)+"
ORANGE_ROLES = {"class", "c", "meta", "m", "ignore", "i", "weight", "w"}


def orange_layout(text: TextFile, dialect: Dialect) -> Layout | None:
    """The second row gives each column's type, and the third its role."""
    lines = dialect.plain("".join(text.head.splitlines(True)[:3]) + "\n")
    names, types, roles = map(dialect.split, [*lines, "", ""][:3])
    words = [{word for word in role.split() if "=" not in word} for role in roles]
    is_orange = (
        len(names) == len(types) >= max(len(roles), 2)
        and all(re.fullmatch(ORANGE_TYPE, kind) for kind in types)
        and set().union(*words) <= ORANGE_ROLES
        and (any(len(word) > 1 for role in words for word in role) or not all(roles) or not roles)
        and any(kind and " " not in kind for kind in types)
    )
    if not is_orange:
        return None
    labels = [k for k, role in enumerate(words) if role & {"class", "c"}]
    label = labels[0] if len(labels) == 1 else None
    rows = dialect.sample(text.head, SAMPLE_ROWS)
    sample = [record for record in rows if record.line > 3 and len(record.cells) >= len(names)]
    nominal = {k for k, kind in enumerate(types) if kind in ("d", "discrete") or " " in kind}
    unused = {k for k, role in enumerate(words) if role - {"class", "c"}}
    return Layout(text, dialect, names, names, 3, 0, sample, label, nominal, unused)
