"""Tells PyInstaller, which finds this through an entry point, what gas needs."""

from pathlib import Path


def hook_folders() -> list[str]:
    return [str(Path(__file__).parent)]
