import io

import pytest

from perceptron_ref import FileFormatError, Perceptron, read_svmlight

CLEAN = "+1 1:0.5 3:2\n-1 2:1.5\n+1\n"
ROWS = [{0: 0.5, 2: 2}, {1: 1.5}, {}], [1, -1, 1]


def read(text, **options):
    return read_svmlight(io.BytesIO(text.encode()), **options)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff# about\r\n" + CLEAN.replace("\n", " # why\r\n\r\n"),
        CLEAN.replace(" ", " \t ")[:-1],
        "1.0 3:2 1:5e-1\n-1 qid:7 2:1.5\n1\n",
        "1 0:0.5 2:2\n-1 1:1.5\n1\n",
    ],
)
def test_the_same_rows(text):
    table = read(text)
    assert (table, table.X.shape) == (ROWS, (3, 3))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("1 99999999999:1", "limit"),
        ("1 " + "9" * 5000 + ":1", "field 2"),
        ("1 2:1 2:3", "index 2 twice"),
        ("1 2:x", "'x' is not a number"),
        ("1 2:nan", "not a number"),
        ("1 2:1_0", "not a number"),
        ("1 2:3:4 5", "field 2"),
        ("1 2: 3", "field 2"),
        ("1 -2:3", "field 2"),
        ("1,2 2:3", "several labels"),
        ("2:3", "missing"),
    ],
)
def test_refusals_name_the_line(line, words):
    with pytest.raises(FileFormatError, match=f"line 4.*{words}"):
        read(CLEAN + line)


def test_a_model_remembers_where_indices_start(backend):
    from_zero = Perceptron(backend=backend).fit(*read("1 0:1\n-1 1:1\n"))
    assert read("1 1:5 9:1\n", like=from_zero).X == [{1: 5, 9: 1}]
    assert from_zero.predict(read("1 1:5 9:1\n", like=from_zero).X) == [-1]
    from_one = Perceptron(backend=backend).fit(*read(CLEAN))
    assert from_one.class_names_ == ["-1", "+1"]


def test_classes():
    assert read("1 1:1\n2 1:2\n3 1:3\n", classes=[1, 3]) == ([{0: 1}, {0: 3}], [1, 3])
