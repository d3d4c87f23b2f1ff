"""Decides which column of a CSV file is the label, which are features, and of what kind."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from ..data.schema import Column, Schema
from ..support.errors import InputError, brief
from .cell_values import are_decorated_numbers, are_mostly_numbers, folded, is_missing_number
from .layout import Layout, counts_up
from .options import Options
from .text_file import TextFile

ID_NAME = (
    r"(?i:(.*[ _.-])?(id|idx|uuid)|index|#|no\.?|nr\.?|row[ _.]?(names?|numbers?)?|serial|s\.?no\.?"
    r"|(sample|obs|observation|case|record)([ _.]?(no\.?|number))?|unnamed: \d+)|.*[a-z](Id|ID)"
)
# In fewer rows, 1, 2, 3 is more likely a feature of an exercise: more so if it has a name.
ROWS_TO_KNOW_A_COUNTER, ROWS_TO_DOUBT_A_NAME = 10, 25
ROWS_TO_KNOW_NAMES = 4


class Plan(NamedTuple):
    columns: list[Column]  # `categories` is not None for text
    label: int | None
    left_out: dict[str, str]  # the reason, by name
    literal: set[int]  # declared to be text, whatever they hold
    counters: set[int]  # features only if they stop counting up


def expected_names(options: Options, schema: Schema | None) -> list[str]:
    if schema:
        return [column.name for column in schema.columns]
    label = options.label
    return [label] if isinstance(label, str) and not re.fullmatch(r"-?\d+|x\d+", label) else []


def position_of(layout: Layout, key: Any, option: str) -> int:
    """The column with this name, this number from 1 as text, or this Python index."""
    width = len(layout.names)
    if isinstance(key, str):
        names = list(map(layout.name, range(width)))
        for alike in (str.strip, folded):
            found = [k for k, name in enumerate(names) if alike(name) == alike(key)]
            if len(found) > 1:
                raise InputError(f"Several columns are named {brief(key)}. Rename all but one.")
            if found:
                return found[0]
        if re.fullmatch(r"-?[1-9]\d{0,8}", key.strip()) and abs(int(key)) <= width:
            return int(key) - 1 if int(key) > 0 else width + int(key)
    elif hasattr(key, "__index__") and not isinstance(key, bool) and -width <= key < width:
        return int(key) % width
    numbers = f"from 1 to {width}" if isinstance(key, str) else f"from 0 to {width - 1}"
    named = f"one of {brief(layout.names, 200)}, or " if layout.header else ""
    raise InputError(
        f"There is no column {brief(key)} for the {option}. Give {named}a number {numbers}."
    )


def positions_of(layout: Layout, keys: Any, option: str) -> list[int]:
    found: list[int] = []
    for key in keys if isinstance(keys, Iterable) and not isinstance(keys, str) else [keys]:
        is_list = isinstance(key, str) and key not in layout.names
        found += [
            position_of(layout, one, option) for one in (key.split(",") if is_list else [key])
        ]
    return list(dict.fromkeys(found))


def plan_from_sample(text: TextFile, layout: Layout, options: Options) -> Plan:
    width = len(layout.names)
    ignored = positions_of(layout, options.ignore, "columns to ignore")
    literal = set(positions_of(layout, options.text, "text columns"))
    named = None if options.features is None else positions_of(layout, options.features, "features")
    label = None
    if options.label is None:
        label = max(set(range(width)).difference(ignored), default=width - 1)
    elif options.label is not False:
        label = position_of(layout, options.label, "label")
    if label in (named or ()):
        raise InputError(
            f"The label, {layout.place(label or 0)}, cannot be a feature too. Leave it out of the "
            "features, or choose another with label=NAME."
        )
    left_out = {layout.name(k): "ignored" for k in ignored if k != label}
    unused = {label, *ignored}
    positions = [k for k in (range(width) if named is None else named) if k not in unused]
    sample = list(zip(*(record.cells for record in layout.sample))) or [()] * width
    is_text = {k: k in literal or _holds_text(sample[k]) for k in positions}
    for k in positions:
        is_doubtful = is_text[k] and k not in literal and not _is_named_as_id(layout, k)
        if is_doubtful and are_decorated_numbers(sample[k]):
            _refuse_decorated(text, layout, k)
    counters: set[int] = set()
    for k in positions[:] if named is None else ():
        reason = k not in literal and _why_no_feature(layout, k, sample[k], is_text[k])
        if reason == "counter" and len(positions) > len(counters) + 1:
            counters.add(k)
        elif reason and reason != "counter" and (len(positions) > 1 or _is_named_as_id(layout, k)):
            left_out[layout.name(k)] = reason
            positions.remove(k)
    if not positions:
        raise text.error(
            "it has no column to use as a feature. Name one with features=NAME, or if its cells "
            'are separated in an unusual way, the mark, such as delimiter=":".'
        )
    _refuse_repeated_names(text, layout, positions if label is None else [*positions, label])
    columns = [Column(layout.name(k), k, () if is_text[k] else None) for k in positions]
    return Plan(
        columns, label, left_out, literal, counters if len(counters) < len(columns) else set()
    )


def _holds_text(cells: tuple[str, ...]) -> bool:
    return not are_mostly_numbers(cells) and not all(map(is_missing_number, cells))


def _is_named_as_id(layout: Layout, k: int) -> bool:
    is_unnamed_first = k == 0 and layout.header is not None and not layout.names[0]
    return is_unnamed_first or bool(re.fullmatch(ID_NAME, layout.names[k]))


def _why_no_feature(layout: Layout, k: int, cells: tuple[str, ...], is_text: bool) -> str | None:
    if cells and not any(cells) and not layout.names[k]:
        return "empty"
    if k == 0 and layout.header and not layout.names[0]:
        return "row names"
    if len(cells) < 2 or len(set(cells)) < len(cells):
        return None
    if _is_named_as_id(layout, k) and (is_text or all(cell.isdigit() for cell in cells)):
        return "row ids"
    if is_text:
        return "row names" if len(cells) >= ROWS_TO_KNOW_NAMES else None
    enough = ROWS_TO_DOUBT_A_NAME if layout.names[k] else ROWS_TO_KNOW_A_COUNTER
    if len(cells) < enough or not "".join(cells).isdigit():
        return None
    if counts_up(cells) and (k == 0 or float(cells[0]) <= 1):
        return "counter"
    is_shuffled_count = k == 0 and counts_up(sorted(cells, key=lambda cell: (len(cell), cell)))
    return "row ids" if is_shuffled_count else None


def _refuse_decorated(text: TextFile, layout: Layout, k: int) -> None:
    line, cells = next(record for record in layout.sample if not is_missing_number(record.cells[k]))
    raise text.error(
        f"{brief(cells[k])} is not a plain number. Remove the unit or formatting from this column, "
        f'read it as categories with text="{layout.name(k)}", or pass ignore="{layout.name(k)}".',
        line,
        layout.place(k),
    )


def _refuse_repeated_names(text: TextFile, layout: Layout, positions: list[int]) -> None:
    ((name, count),) = Counter(map(layout.name, positions)).most_common(1)
    if count > 1:
        second = [k for k in sorted(positions) if layout.name(k) == name][1]
        raise text.error(
            "an earlier column has this name too. Rename one, so that later files can be matched "
            "by name.",
            layout.skipped_lines,
            layout.place(second),
        )


def plan_from_schema(text: TextFile, layout: Layout, options: Options, schema: Schema) -> Plan:
    """Finds the columns that a model was trained on."""
    label = None
    if options.label is not None and options.label is not False:
        label = position_of(layout, options.label, "label")
    by_name = layout.header is not None and schema.has_header
    positions, found_label = (_by_name if by_name else _by_position)(text, layout, schema, label)
    columns = [column._replace(position=k) for column, k in zip(schema.columns, positions)]
    return Plan(columns, None if options.label is False else found_label, {}, set(), set())


def _by_name(
    text: TextFile, layout: Layout, schema: Schema, label: int | None
) -> tuple[list[int], int | None]:
    exact: dict[str, list[int]] = {}
    alike: dict[str, list[int]] = {}
    for k in range(len(layout.names)):
        exact.setdefault(layout.name(k), []).append(k)
        alike.setdefault(folded(layout.name(k)), []).append(k)
    own_names = {column.name for column in schema.columns}

    def find(name: str) -> list[int]:
        spare = [k for k in alike.get(folded(name), ()) if layout.name(k) not in own_names]
        found = exact.get(name, spare)
        if len(found) > 1:
            _refuse_repeated_names(text, layout._replace(names=[name] * len(layout.names)), found)
        return found

    absent = [column.name for column in schema.columns if not find(column.name)]
    if absent:
        raise text.error(
            f"the model needs the column(s) {brief(absent, 200)}, but the header has "
            f"{brief(layout.names, 200)}. Add or rename them.",
            layout.skipped_lines,
        )
    positions = [find(column.name)[0] for column in schema.columns]
    if label is None and schema.label:
        label = next(iter(find(schema.label.name)), None)
    elif label is None and len(layout.names) == len(positions) + 1:
        (label,) = set(range(len(layout.names))).difference(positions)
    return positions, label


def _by_position(
    text: TextFile, layout: Layout, schema: Schema, label: int | None
) -> tuple[list[int], int | None]:
    """The file may have all the columns of the training file, or lack the label or unused ones."""
    own = [column.position for column in schema.columns]
    own_label = schema.label.position if schema.label else schema.file_width
    everything = {*range(schema.file_width), own_label}
    present = [k for k in range(len(layout.names)) if k != label]
    if layout.header and not layout.names[0] and 0 in own:
        present = present[1:]  # row names, which the training file did not have
    forms = [everything - {own_label}, set(own)]
    forms += [everything, {*own, own_label}] if label is None else []
    readings = {}
    for form in forms:
        if len(form) == len(present):
            place = dict(zip(sorted(form), present))
            readings[tuple(place[k] for k in own)] = place.get(own_label, label)
    if len(readings) != 1:
        cure = "Add a header with the names" if schema.has_header else "Give the columns"
        raise text.error(
            f"it has {len(layout.names)} column(s), which does not tell where the model's "
            f"{len(own)} are. {cure} of the training file: "
            f"{brief([column.name for column in schema.columns], 200)}."
        )
    ((positions, label),) = readings.items()
    return list(positions), label
