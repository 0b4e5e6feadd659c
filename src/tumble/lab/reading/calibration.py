"""From a file's units to seconds and metres."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tumble._checks import POSITIVE, Floats, flag, number
from tumble.lab.reading.columns import Subject
from tumble.lab.reading.headings import METRES, PIXELS, SECONDS, is_unit, parse_heading
from tumble.lab.reading.roles import in_pixels, role_of
from tumble.lab.reading.table import Table

_FPS_TOLERANCE = 0.05
_STATED_UNIT = re.compile(r"(?:(\bunits?\W+)(?:are )?(?:in )?|\b[ie]n |[(\[])(\w+)(?=[)\].,;]|$)")


class Calibration(NamedTuple):
    """What the user knows and the file does not say."""

    fps: float | None
    scale: float | None
    y_down: bool
    overrides_units: bool = True
    """Whether `scale` also holds for columns that state a length."""

    @classmethod
    def checked(cls, fps: object, scale: object, y_down: object) -> "Calibration":
        return cls(
            None if fps is None else number("fps", fps, POSITIVE),
            None if scale is None else number("scale", scale, POSITIVE),
            flag("y_down", y_down),
        )


def seconds(table: Table, subject: Subject, clock: Floats, fps: float | None) -> Floats:
    """`clock` is the time column, the frame column, or the count of rows."""
    if subject.clock is None or subject.counts_frames:
        if fps is None:
            lack = "there is no time column"
            if subject.clock is not None:
                lack = f"{table.column_name(subject.clock)} counts frames"
            raise table.error(
                table.header_row,
                f"{lack}. Pass fps= with the frames per second, or name the time in columns=.",
            )
        return clock / fps
    name, unit = table.column_name(subject.clock), table.headings[subject.clock].unit
    if unit and unit not in SECONDS:
        raise table.error(
            table.header_row,
            f"{name} is in {unit!r}, which is not a known unit of time. Use s, ms, us or min.",
        )
    if not unit and fps is None:
        _refuse_unit_in_notes(table, SECONDS, '"t (ms)".')
    time = clock * SECONDS[unit or "s"]
    if fps is None:
        return time
    steps = np.diff(time)
    if not unit and steps.min() == 1 and (clock % 1 == 0).all():
        return clock / fps  # frame numbers under the name of time
    rate = 1 / steps[steps < 1.6 * np.median(steps)].mean()  # without the gaps of lost frames
    if abs(rate / fps - 1) > _FPS_TOLERANCE:
        raise table.error(
            table.header_row,
            f"{name} has {rate:.4g} samples a second, but fps={fps:g}. Leave out fps=, "
            'or pass columns="time=" to ignore that column and count frames.',
        )
    return time


def metres_per_unit(table: Table, subject: Subject, calibration: Calibration) -> list[float]:
    """One factor for each of the subject's axes."""
    units = [_length_unit(table, column) for column in subject.axes]
    is_kept = not calibration.overrides_units and any(unit in METRES for unit in units)
    scale = None if is_kept else calibration.scale
    sizes = [METRES.get(unit or "m") for unit in units]
    unlike = len(set(sizes)) > 1
    if unlike and all(units) == (scale is not None):
        names = " and ".join(table.column_name(column) for column in subject.axes)
        raise table.error(
            table.header_row,
            f"{names} do not state the same unit. "
            + ("One scale= cannot serve both." if scale else "State both, or pass scale=."),
        )
    if scale is not None:
        return [scale] * len(units)
    for column, unit in zip(subject.axes, units, strict=True):
        if unit and unit not in METRES:
            problem = (
                "is in pixels. Pass scale= with the metres per pixel, "
                "and y_down=True if y grows down the picture."
                if unit in PIXELS
                else f"is in {unit!r}, which is not a known length. "
                "Pass scale= with the metres per unit."
            )
            raise table.error(table.header_row, f"{table.column_name(column)} {problem}")
    if not any(units):
        sizes_of = METRES | dict.fromkeys(PIXELS, 0)
        _refuse_unit_in_notes(table, sizes_of, '"y (cm)", or pass scale= with the metres per unit.')
    return [METRES[unit or "m"] for unit in units]


def _refuse_unit_in_notes(table: Table, sizes: Mapping[str, float], example: str) -> None:
    """A title such as "Positions in cm" may or may not be about these columns."""
    for row in table.notes:
        for said, word in _STATED_UNIT.findall(" ".join(map(str, row.filled)).casefold()):
            if sizes.get(word, 1) != 1 or (said and word != "si" and not is_unit(word)):
                raise table.error(
                    row.number,
                    f"this row mentions {word!r}, but the columns state no unit. "
                    f"Put the unit in the header, as in {example}",
                )


def _length_unit(table: Table, column: int) -> str:
    heading = table.headings[column]
    if in_pixels(heading):
        return "px"
    over = parse_heading(heading.group)  # "Position (cm)" over x and y
    role = role_of(over)
    is_length = over.text.endswith((")", "]")) and over.unit in {*METRES, *PIXELS}
    return heading.unit or (over.unit if is_length or (role and role.kind == "position") else "")
