"""Raw records become the rows that the same cells of a file give."""

import pickle

import pytest

from perceptron_ref import InputError
from perceptron_ref.data.schema import BETWEEN_WORDS, Column, Schema, words_of

SCHEMA = Schema(
    "csv",
    (
        Column("mass", 0, fill=4.0),
        Column("colour", 1, ("", "2", "blue", "red")),
        Column("message", 2, ("entry", "free", "strasse"), is_words=True),
    ),
)
RECORD = {"message": "Free entry, FREE beer!", "colour": "blue", "mass": 6.5}


@pytest.mark.parametrize(
    ("change", "row"),
    [
        ({"other": 1}, {0: 6.5, 3: 1, 5: 1, 6: 1}),
        ({"mass": None, "colour": None, "message": None}, {0: 4, 1: 1}),
        ({"mass": float("nan"), "colour": "?", "message": "Straße"}, {0: 4, 1: 1, 7: 1}),
        ({"mass": "NA", "colour": "green", "message": ""}, {0: 4}),
        ({"mass": "7%", "colour": " RED", "message": "beer"}, {0: 0.07, 4: 1}),
        ({"mass": True, "colour": 2.0, "message": 7}, {0: 1, 2: 1}),
    ],
)
def test_rows(change, row):
    for schema in (SCHEMA, pickle.loads(pickle.dumps(SCHEMA))):
        assert list(schema.row_of({**RECORD, **change}).items()) == list(row.items())


def test_names_may_be_respelled_but_not_absent():
    assert SCHEMA.row_of({k.upper(): v for k, v in RECORD.items()}) == SCHEMA.row_of(RECORD)
    with pytest.raises(InputError, match="no 'mass'"):
        SCHEMA.row_of({"colour": "red", "message": "", "mas": 1})


@pytest.mark.parametrize("value", ["heavy", float("inf"), 10**400, [1]], ids=type)
def test_what_is_no_number_is_refused(value):
    with pytest.raises(InputError, match=r"'mass' is .* not a number"):
        SCHEMA.row_of({**RECORD, "mass": value})


def test_a_missing_number_needs_a_mean():
    schema = Schema("csv", (Column("c", 0, ("a", "b")), Column("x", 1)))
    with pytest.raises(InputError, match="knows no mean"):
        schema.row_of({"c": "b", "x": None})
    assert schema.with_means([0.5, 0.5, 3.0]).row_of({"c": "b", "x": None}) == {1: 1, 2: 3}


def test_words_need_only_the_listed_ranges_and_a_table_of_single_characters():
    text = "Don't_pay £5\u2014ΦΩΣ Ünï 😀हिन्दी"
    spaced = "".join(
        " " if any(a <= ord(mark) <= b for a, b in BETWEEN_WORDS) else mark.casefold()
        for mark in text
    )
    assert words_of(text) == set(spaced.split()) == {"don", "t", "pay", "5", "φωσ", "ünï", "हिन्दी"}
