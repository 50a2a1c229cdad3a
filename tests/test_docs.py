"""Every Python block in the README and the manual runs, in order, against the page's own files."""

import re
import sys
import types
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\S+)([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"# (\S+\.(?:yaml|csv|ini|py))\n")


def blocks_of(page):
    text = page.read_text(encoding="utf-8")
    for found in BLOCK.finditer(text):
        if "no-run" not in found[2]:
            yield found[1], found[3], text.count("\n", 0, found.start(3))


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if any(kind == "python" for kind, _, _ in blocks_of(page))],
    ids=lambda page: page.name,
)
def test_the_examples_on_a_page_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = types.ModuleType("page")
    monkeypatch.setitem(sys.modules, "page", module)
    for kind, code, line in blocks_of(page):
        if named := FILE_NAME.match(code):
            Path(named[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(named[1]).write_text(code[named.end() :], encoding="utf-8")
        elif kind == "python":
            exec(compile("\n" * line + code, str(page), "exec"), vars(module))
