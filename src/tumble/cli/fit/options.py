"""The options of `tumble fit`, and the library's messages in their terms."""

import re
import shlex
from dataclasses import replace

from tumble.lab.fitting.batch import Outcome

_KEYWORD = re.compile(
    r"(?<![\w/\\.-])(columns|fps|scale|y_down|decimal|mass|gravity|height_only|start|end"
    r"|experiment|roll_error_deg|scale_error)="
    r"""(?:True|(["'])(.*?)\2|([\d.]*\d(?:e[+-]\d+)?))?"""
)


def parse_gravity(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def as_options(message: str) -> str:
    """A message about Python's keywords, such as `fps=30`, in terms of options: `--fps 30`."""

    def option(keyword: re.Match[str]) -> str:
        value = shlex.quote(keyword[3]) if keyword[3] else keyword[4] or ""
        return f"--{keyword[1].replace('_', '-')} {value}".rstrip()

    return _KEYWORD.sub(option, message)


def reworded(outcome: Outcome) -> Outcome:
    """With all its messages in terms of options."""
    if fit := outcome.fit:
        notes = tuple(map(as_options, fit.notes))
        fit = replace(fit, reason=fit.reason and as_options(fit.reason), notes=notes)
    return replace(outcome, fit=fit, error=outcome.error and as_options(outcome.error))
