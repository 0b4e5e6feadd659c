"""Finding a scene by name or path, and parsing its TOML. Loads nothing heavy."""

import difflib
import json
import os
import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

from tumble._files import FilePath, as_path
from tumble.errors import InputError, NotFoundError

_BUILT_IN = Path(__file__).parent / "built_in"


def built_in_names() -> list[str]:
    """The names of the scenes that come with tumble."""
    return sorted(path.stem for path in _BUILT_IN.glob("*.toml"))


def locate(source: FilePath) -> Path:
    """The file of a built-in scene, or else `source` as a path."""
    if isinstance(source, str) and source.lower() in built_in_names():
        return _BUILT_IN / f"{source.lower()}.toml"
    return as_path(source)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        raise NotFoundError(f"no such file or built-in scene. {_alternatives(path)}") from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"cannot be read ({reason}). Name a .toml file.") from None
    try:
        text = path.read_text(encoding=json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not UTF-8 text. Save the file as UTF-8.") from None
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid TOML: {error}{_culprit(text, str(error))}") from None


def _alternatives(missing: Path) -> str:
    files = [os.fspath(path) for path in missing.parent.glob("*.toml")]
    close = difflib.get_close_matches(os.fspath(missing), [*built_in_names(), *files], n=1)
    guess = f"Did you mean {close[0]!r}? " if close else ""
    return f"{guess}The built-in scenes are {', '.join(built_in_names())}."


def _culprit(text: str, message: str) -> str:
    """The line that the parser stopped at, and a hint for the usual slips."""
    place = re.search(r"at line (\d+)", message)
    line = text.split("\n")[int(place[1]) - 1] if place else text.rstrip().rpartition("\n")[2]
    line = line.strip(" \t")
    if stray := re.search("[\xa0“”‘’−]", line):  # as pasted from a page or a word processor
        hint = f"Retype the {unicodedata.name(stray[0]).lower()} as a plain character."
    elif line.startswith("```"):
        hint = "Remove the Markdown fences."
    elif line.startswith("[") and "Cannot" in message:
        hint = "Give each body its own table in double brackets, as in [[circle]]."
    elif "overwrite" in message:
        hint = "Give each key once in a table."
    else:
        hint = 'Write numbers as 0.5, pairs as [0, 1.5] and text as "ball".'
    return f" in {line[:80]!r}. {hint}"
