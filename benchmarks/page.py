"""Put freshly printed tables into the manual's page."""

import re
from pathlib import Path

from benchmarks.report import machine
from tumble._files import atomic_write

PAGE = Path(__file__).parent.parent / "docs" / "benchmarks.md"
_HEAD = """\
# Speed and accuracy

`python -m benchmarks --write` measures and rewrites this page, or with a table's name that table.
Each table measures its engines in one run, and only ratios within one mean much.
[Fitting](fitting.md#how-often-it-is-right) has how often its intervals cover the truth.

"""


def _sections(text: str) -> dict[str, str]:
    found = re.split(r"^(?=## )", text, flags=re.MULTILINE)[1:]
    return {section.partition("\n")[0]: section.strip() for section in found}


def rewrite(printed: str, whole: bool) -> None:
    sections = ({} if whole else _sections(PAGE.read_text("utf-8"))) | _sections(printed)
    with atomic_write(PAGE) as temporary:
        temporary.write_text("\n\n".join([_HEAD + machine(), *sections.values()]) + "\n", "utf-8")
