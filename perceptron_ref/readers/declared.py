"""Tables that declare their columns: Weka's ARFF, and Orange's header of three rows."""

from __future__ import annotations

import re
from functools import partial

from ..support.errors import brief
from .dialect import Dialect, quoted
from .layout import SAMPLE_ROWS, Layout
from .text_file import TextFile

QUOTED = r"""'(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?"""  # an open one ends with its line
ATTRIBUTE = rf"(?i)@attribute\s+({QUOTED}|[^\s{{]+)\s*(\{{(.*)\}}|numeric|real|integer|string|date)"
VALUE = rf"{QUOTED}|[^\s,%{{}}][^\t,%{{}}]*"
NOT_CSV = "'\"%{\t#"  # a line of ARFF without these is plain CSV
ORANGE_TYPE = r"|[cdst]|continuous|discrete|string|text|time|\S+( \S+)+"
ORANGE_ROLES = {"class", "c", "meta", "m", "ignore", "i", "weight", "w"}


def is_arff(head: str) -> bool:
    return bool(re.match(r"(?i)(?:[ \t]*(?:%.*)?\n)*[ \t]*@relation\b", head))


def _unquoted(value: str) -> str:
    if len(value) < 2 or value[0] not in "'\"" or value[0] != value[-1]:
        return value.strip()
    return re.sub(r"\\(.)", lambda found: " " if found[1] in "nrt" else found[1], value[1:-1])


def _arff_as_csv(omitted: list[str], line: str) -> str:
    """`omitted` is what each attribute is in a sparse row that does not list it."""
    if not re.search(f"[{NOT_CSV}]", line):
        return line
    line = re.match(rf"(?:{QUOTED}|[^%])*", line)[0].strip()  # type: ignore[index]
    if not line.startswith("{"):
        return ",".join(quoted(_unquoted(value)) for value in re.findall(VALUE, line))
    if not line.endswith("}"):
        raise ValueError("a sparse row must end with }. Correct it.")
    cells = omitted[:]
    for entry in filter(str.strip, re.findall(rf"(?:{QUOTED}|[^,])+", line[1:-1])):
        index, *value = entry.strip().split(None, 1)
        if not (value and re.fullmatch(r"\d{1,9}", index) and int(index) < len(cells)):
            wanted = f"an index from 0 to {len(cells) - 1} and a value"
            raise ValueError(f"{brief(entry)} is not {wanted}. Correct it.")
        cells[int(index)] = quoted(_unquoted(value[0]))
    return ",".join(cells)


def arff_layout(text: TextFile) -> Layout:
    names, omitted, nominal, listed = list[str](), [], set(), []
    lines = text.head.split("\n")
    for number, line in enumerate(map(str.strip, lines), 1):
        if line.lower().startswith("@data"):
            break
        if not line.lower().startswith("@attribute"):
            continue
        found = re.match(ATTRIBUTE, line)
        if found is None:
            problem = "declare this attribute as numeric, string, date or a list of values."
            raise text.error(problem, number)
        values = list(map(_unquoted, re.findall(VALUE, found[3] or "")))
        if values and set(values) != {"0", "1"}:  # which one number says as well
            nominal.add(len(names))
        listed += [len(names)] * bool(values)
        names.append(_unquoted(found[1]))
        omitted.append(
            quoted(values[0]) if values else '""' * (found[2].lower() == "string") or "0"
        )
    else:
        raise text.error("it has no line @data after its attributes. Add one.")
    dialect = Dialect(",", rewrite=partial(_arff_as_csv, omitted), rewritten=NOT_CSV)
    rows = dialect.sample("\n" * number + "\n".join(lines[number : number + 100]), SAMPLE_ROWS)
    if not names:
        raise text.error("it declares no attribute. Add a line @attribute for each column.")
    sample = [record for record in rows if len(record.cells) >= len(names)]
    # A class is always declared as a list of values. Weka's filters may move it to the front.
    label = listed[-1] if len(listed) == 1 or len(names) - 1 in listed else None
    return Layout(text, dialect, names, names, number, 0, sample, label, nominal)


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
