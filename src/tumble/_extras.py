"""Importing a library that only an optional extra installs."""

import importlib
import json
from importlib import metadata
from pathlib import Path
from types import ModuleType
from urllib.parse import urlparse
from urllib.request import url2pathname

from tumble.errors import InputError


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or raise the command that installs the `extra` that brings it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if error.name != module.partition(".")[0]:  # it is there, and broken in some other way
            raise
        raise InputError(
            f"This needs {module}, which is not installed. Run: {install_command(extra)}"
        ) from None


def install_command(extra: str) -> str:
    """By the checkout's path, since the name `tumble` on PyPI is not this package."""
    beside = Path(__file__).resolve().parents[2]
    if (beside / "pyproject.toml").is_file() and (beside / "src" / "tumble").is_dir():
        return f'pip install -e "{beside}[{extra}]"'
    return f'pip install "{_installed_from() or "path/to/tumble"}[{extra}]"'


def _installed_from() -> str | None:
    try:
        origin = json.loads(metadata.distribution("tumble").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None
    url = urlparse(origin.get("url", ""))
    return url2pathname(url.path) if url.scheme == "file" else None
