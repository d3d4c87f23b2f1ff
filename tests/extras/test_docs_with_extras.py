import pytest
from test_docs import NEED_EXTRAS, ROOT, check_examples


@pytest.mark.parametrize("name", NEED_EXTRAS)
def test_examples(run, name):
    for library in ("sklearn", "pandas", "dask.dataframe", "matplotlib"):
        pytest.importorskip(library)
    check_examples(ROOT / "docs" / name, run)
