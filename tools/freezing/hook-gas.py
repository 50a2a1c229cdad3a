"""PyInstaller cannot see what a compiled module imports, nor the stock data."""

from PyInstaller.utils.hooks import (
    collect_data_files,
    collect_submodules,
)


def _is_for_games(name: str) -> bool:
    """A game that wants the tools or an extra imports them itself, where that is seen."""
    return not name.startswith(("gas.tools", "gas.net", "gas.npc.trees", "gas.__main__"))


hiddenimports = [*collect_submodules("gas", _is_for_games), "librt.vecs", "mypy_extensions"]
datas = collect_data_files("gas", includes=["**/*.yaml", "**/*.html"])
