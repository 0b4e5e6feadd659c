"""A column's heading, taken apart into a name and a unit."""

import re
from typing import NamedTuple
from unicodedata import normalize

_SECOND = "second seconds seconde secondes seconden secondi segundo segundos sekunde sekunden sec"
_METRE = "meter meters metre metres mètre mètres metri metro metros"
_PREFIXES = {"": 1, "kilo": 1e3, "deci": 0.1, "centi": 0.01, "zenti": 0.01, "milli": 1e-3}
_PREFIXES |= {"micro": 1e-6, "mikro": 1e-6, "nano": 1e-9}


def _units(name: str, others: dict[str, float]) -> dict[str, float]:
    """Each spelling of `name` with each prefix, and each word of `others`, with their sizes."""
    prefixed = {prefix + word: size for prefix, size in _PREFIXES.items() for word in name.split()}
    return prefixed | {word: size for words, size in others.items() for word in words.split()}


SECONDS = _units(
    _SECOND,
    {"s secs sek seg с": 1, "ms msec millis мс": 1e-3, "us μs micros": 1e-6, "ns": 1e-9}
    | {"min minute minutes": 60},
)
METRES = _units(
    _METRE,
    {"m м": 1, "km": 1e3, "dm": 0.1, "cm см": 0.01, "mm мм": 1e-3, "um μm micron microns": 1e-6}
    | {"nm": 1e-9, "in inch inches": 0.0254, "ft foot feet": 0.3048, "yd yard yards": 0.9144},
)
PIXELS = {"px", "pix", "pixel", "pixels"}
FRAMES = {"frame", "frames"}
# No track is measured in these, but they are units, so a column in one is not taken for SI.
_OTHERS = "kg mg deg degree degrees ° rad radians % °c hz rpm mph pa kpa mpa kn kj kw n·m n·s"
_OTHERS += " cs ds hr hrs hour hours days ticks pm hm mi miles au pt zoll units"
_UNITS = {*SECONDS, *METRES, *PIXELS, *FRAMES, *_OTHERS.split()}

_BRACKETS = re.compile(r"[(\[]\s*([^()\[\]]*?)\s*[)\]]")
# x/cm, x_cm, "x, cm", "x in cm", xCm, v/m/s
_SUFFIX = re.compile(r"(.+?)(?:\s+(?:in|en)\s+|[\s_/,.:-]+|(?<=[a-z])(?=[A-Z]))(\w+(?:/s\S*)?)\.?")
# These state a unit even if we do not know it: y/rods, "y, rods", y in rods, y_æm, garbled bytes.
_STATED = re.compile(
    r"([^:]+?)(?:\s*/\s*|(?:,|\s[ie]n\s)\s*(?=\S+$)|[\s_](?=\S{2,3}$)(?=[^ -~]|\?)|(?=[\x80-\x9f]))"
    r"(?!.*(?<![^\W_])(?:[xyzt]|time)(?![^\W\d_]))([^:]+)",
    re.IGNORECASE,
)
# Units that mean nothing else, and so count in the middle of a name: "Height cm above floor".
_UNIT_WORD = re.compile(r"(?<![^\W_])(cm|mm|ms|ft|px|feet|inches)(?![^\W_])", re.IGNORECASE)
_UNCERTAINTY = re.compile(r"(?:±|\+/?[-−])\s*\.?\d[\d.,]*(?:[eE][-−]?\d+)?\s*(?:%|([^\s()\[\]]*))")


class Heading(NamedTuple):
    text: str = ""
    """As the file has it."""
    name: str = ""
    unit: str = ""
    """In lower case. It need not be one that we know."""
    group: str = ""
    """What stands over it in the row above, such as an object's name."""


def parse_heading(text: str, unit_below: str = "", group: str = "") -> Heading:
    plain = normalize("NFKC", text)
    # An uncertainty's unit serves only if there is no other: y (± 1 cm), but y / m ± 5 mm.
    spare = "".join(_UNCERTAINTY.findall(plain)[:1])
    plain = re.sub(r"[(\[]\s*[)\]]", "", _UNCERTAINTY.sub("", plain))
    name, unit = _split_unit(" ".join(plain.split()))
    return Heading(text, name, _bare(unit_below) or unit or _bare(spare), group)


def is_unit(text: str) -> bool:
    """Whether a cell reads as a unit alone: anything in brackets, or a unit that we know."""
    return bool(_BRACKETS.fullmatch(text)) or _known(_bare(text).rstrip("23"))


def _split_unit(text: str) -> tuple[str, str]:
    text = text.replace("(t)", "")  # y(t) states no unit
    if brackets := list(_BRACKETS.finditer(text)):
        match = next((match for match in brackets if _known(_bare(match[1]))), brackets[-1])
        return (text[: match.start()] + text[match.end() :]).strip(), _bare(match[1])
    suffix = _SUFFIX.fullmatch(text)
    if suffix and _known(_bare(suffix[2])) and not re.search(r"/\s*\d", text):  # as in y/10⁻³ m
        return suffix[1], _bare(suffix[2])
    if inside := _UNIT_WORD.search(text):
        return " ".join(_UNIT_WORD.sub(" ", text).split()), inside[1].lower()
    stated = _STATED.fullmatch(text)
    return (stated[1], _bare(stated[2])) if stated else (text, "")


def _bare(unit: str) -> str:
    return re.sub(r"^(?:in|en) +", "", normalize("NFKC", unit).strip("()[]. ").casefold())


def _known(unit: str) -> bool:
    return unit.partition("/")[0] in _UNITS
