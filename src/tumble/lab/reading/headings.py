"""A column's heading, taken apart into a name and a unit."""

import re
from typing import NamedTuple
from unicodedata import normalize

SECONDS = {
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds", "seconde", "secondes"], 1.0),
    **dict.fromkeys(["ms", "msec", "millis", "millisecond", "milliseconds"], 1e-3),
    **dict.fromkeys(["us", "μs", "microsecond", "microseconds"], 1e-6),
    **dict.fromkeys(["ns", "nanoseconds"], 1e-9),
    **dict.fromkeys(["minute", "minutes", "min"], 60.0),
}
_METER = ["meter", "meters", "metre", "metres"]
METRES = {
    **dict.fromkeys(["m", *_METER], 1.0),
    **dict.fromkeys(["km", *(f"kilo{word}" for word in _METER)], 1e3),
    **dict.fromkeys(["dm", *(f"deci{word}" for word in _METER)], 0.1),
    **dict.fromkeys(["cm", *(f"centi{word}" for word in _METER)], 0.01),
    **dict.fromkeys(["mm", *(f"milli{word}" for word in _METER)], 1e-3),
    **dict.fromkeys(["um", "μm", "micron", "microns"], 1e-6),
    **dict.fromkeys(["in", "inch", "inches"], 0.0254),
    **dict.fromkeys(["ft", "foot", "feet"], 0.3048),
    **dict.fromkeys(["yd", "yard", "yards"], 0.9144),
}
PIXELS = {"px", "pix", "pixel", "pixels"}
FRAMES = {"frame", "frames"}
_UNITS = {*SECONDS, *METRES, *PIXELS, *FRAMES}
# No track is measured in these, but they mark a row of units in a table of other quantities.
_OTHER_UNITS = {
    *("kg", "mg", "deg", "degree", "degrees", "°", "rad", "radians", "%", "°c"),
    *("hz", "rpm", "mph", "pa", "kpa", "mpa", "kn", "kj", "kw", "n·m", "n·s", "m2", "m3"),
}

_BRACKETS = re.compile(r"[(\[]\s*([^()\[\]]*?)\s*[)\]]")
# x/cm, x_cm, "x, cm", "x in cm", xCm, v/m/s
_SUFFIX = re.compile(r"(.+?)(?:\s+(?:in|en)\s+|[\s_/,.:-]+|(?<=[a-z])(?=[A-Z]))(\w+(?:/s\S*)?)\.?")
# Units that mean nothing else, and so count in the middle of a name: "Height cm above floor".
_UNIT_WORD = re.compile(r"(?<![^\W_])(cm|mm|ms|ft|px|feet|inches)(?![^\W_])", re.IGNORECASE)


class Heading(NamedTuple):
    text: str = ""
    """As the file has it."""
    name: str = ""
    unit: str = ""
    """In lower case. It need not be one that we know."""
    group: str = ""
    """What stands over it in the row above, such as an object's name."""


def parse_heading(text: str, unit_below: str = "", group: str = "") -> Heading:
    name, unit = _split_unit(" ".join(normalize("NFKC", text).split()))
    return Heading(text, name, _bare(unit_below) or unit, group)


def is_unit(text: str) -> bool:
    """Whether a cell reads as a unit alone: anything in brackets, or a unit that we know."""
    unit = _bare(text)
    is_other = unit.partition("/")[0] in _OTHER_UNITS
    return bool(_BRACKETS.fullmatch(text)) or _known(unit) or is_other


def _split_unit(text: str) -> tuple[str, str]:
    text = text.replace("(t)", "")  # y(t) states no unit
    if brackets := list(_BRACKETS.finditer(text)):
        match = next((match for match in brackets if _known(_bare(match[1]))), brackets[-1])
        return (text[: match.start()] + text[match.end() :]).strip(), _bare(match[1])
    suffix = _SUFFIX.fullmatch(text)
    if suffix and _known(_bare(suffix[2])):
        return suffix[1], _bare(suffix[2])
    if inside := _UNIT_WORD.search(text):
        return " ".join(_UNIT_WORD.sub(" ", text).split()), inside[1].lower()
    return text, ""


def _bare(unit: str) -> str:
    return re.sub(r"^(?:in|en) +", "", normalize("NFKC", unit).strip("()[]. ").casefold())


def _known(unit: str) -> bool:
    return unit.partition("/")[0] in _UNITS
