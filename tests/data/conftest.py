import textwrap

import pytest

from gas import DefinitionError
from gas.data import load


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a file in a fresh working folder, and return its name."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        is_text = isinstance(content, str)
        file.write_bytes(textwrap.dedent(content).lstrip("\n").encode() if is_text else content)
        return name

    return write


@pytest.fixture
def faults():
    """The text of each problem that a load raises."""

    def faults(*sources, loader=load, **code):
        with pytest.raises(DefinitionError) as caught:
            loader(*sources, **code)
        return [str(problem).replace("\\", "/") for problem in caught.value.problems]

    return faults
