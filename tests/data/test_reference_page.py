"""docs/reference.md is made from the models."""

import runpy
from pathlib import Path

DOCS = Path(__file__).parent.parent.parent / "docs"


def test_the_reference_is_current():
    made = runpy.run_path(str(DOCS / "make_reference.py"))["reference"]()
    is_current = made == (DOCS / "reference.md").read_text(encoding="utf-8")
    assert is_current, "docs/reference.md is out of date: run `python docs/make_reference.py`"
