"""What a heading says its column holds."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from tumble.lab.reading.headings import FRAMES, METRES, PIXELS, SECONDS, Heading

# The first kind that a heading mentions wins, so "X Position" is x and "Drop time" is time.
_WORDS = {
    "x": "x horizontal",
    "y": "y vertical",
    "z": "z",
    "time": "t time times timestamp temps tiempo tempo zeit tijd tid seconds",
    "frame": "frame frames image bild",
    "height": "h height heights altitude elevation hauteur altura altezza hohe hoehe hoogte",
    "position": "position pos posicion posicao posizione",
    "run": "run trial drop throw shot attempt essai versuch object ball particle track id body",
}
_KINDS = {kind: set(words.split()) for kind, words in _WORDS.items()}
_OBJECTS = {*_KINDS["run"], "mass", "b", "red", "green", "blue"} - {"body"}  # x_body is a frame's
_FILLERS = {*_KINDS["position"], "coord", "coordinate", "axis", "number", "no", "nr", "index"}
_RATE = r"vel|velo[cs]\w+|speed|vitesse|\w*geschw\w*|\w*hastighe[dt]|\w*snelheid|nopeus|acc|accel"
_RATE += r"|a[ck]+s?eler\w+|\w*beschl\w*|versnelling|kiihtyvyys|d?dot|force|momentum"
_DERIVED = re.compile(
    rf"{_RATE}|v|err|error|uncertainty|incertitude|sigma|σ|std|sd|residual|delta|δ|diff|step"
    r"|interval|rate|angle|squared"
)
_DISTANCES = {"distance", "dist", "range", "distancia", "distanza", "portee", "weite", "afstand"}
_PER_SECOND = re.compile(r"/|s\W*[-−]\W*[12]")
_POWER_OR_DERIVATIVE = re.compile(r"[²^ẋẏżẍÿ]|\b[xyz]['′″’\u0307\u0308]", re.IGNORECASE)


class Role(NamedTuple):
    kind: str
    owner: str
    """The heading's other words, which tell one object's columns from another's."""


def role_of(heading: Heading) -> Role | None:
    prefix, _, name = heading.name.rpartition(":")  # Logger Pro: "VideoAnalysis: X (m)"
    if not name.strip():
        prefix, name = "", prefix
    words = _words(name)
    if _PER_SECOND.search(heading.unit) or any(map(_DERIVED.fullmatch, words)):
        return None
    if _POWER_OR_DERIVATIVE.search(re.split(r"[(\[/]", heading.text)[0]):
        return None
    for over in _words(heading.group.partition("(")[0]), _words(prefix):
        if re.fullmatch(_RATE, " ".join(word for word in over if word not in "xyz")):
            return None
        if heading.unit in SECONDS and over[:1] and over[0] in _KINDS["time"]:
            return Role("time", "")  # whatever its short name is
    for kind, known in _KINDS.items():
        if known.intersection(words):
            owner = [word for word in words if word not in known and word not in _FILLERS]
            if kind == "time" and heading.unit in FRAMES:
                kind = "frame"
            return Role(kind, " ".join([prefix.strip(), *owner]).strip())
    return None


def is_derived(heading: Heading, owner: str, owners: Collection[str]) -> bool:
    """Whether a column holds a quantity of another's object, in any language: F_x beside x."""
    if heading.unit in METRES or heading.unit in PIXELS:
        return False
    words = Counter(_words(owner))
    others = [Counter(_words(other)) for other in owners if other != owner]
    if re.match(r"[aF][\W_]+[xyz]", heading.name) and others:
        return not any("b" in other for other in others)
    extras = [words - other for other in others if other < words]
    return any(_OBJECTS.isdisjoint(extra) and not any(map(str.isdigit, extra)) for extra in extras)


def may_be_x(heading: Heading) -> bool:
    """Whether a column holds some length that is not named as an axis."""
    words, role = _words(heading.name), role_of(heading)
    is_length = heading.unit in METRES or not _DISTANCES.isdisjoint(words)
    is_free = role is None or role.kind == "run"  # as in "Ball distance"
    return is_length and is_free and not any(map(_DERIVED.fullmatch, words))


def is_derived_quantity(heading: Heading) -> bool:
    """Whether a column holds a velocity, an error or the like, and so no position."""
    return bool(_PER_SECOND.search(heading.unit)) or any(
        map(_DERIVED.fullmatch, _words(heading.name))
    )


def in_pixels(heading: Heading) -> bool:
    return heading.unit in PIXELS or not PIXELS.isdisjoint(_words(heading.name))


def names_a_run(label: str) -> bool:
    """Whether a remark reads like "Run 2"."""
    words = _words(label)
    return len(words) > 1 and words[0] in _KINDS["run"] and words[1].isdigit()


def _words(text: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=\b[xy])(?=[Pp]os)|(?<=\b[XY])(?=Pos)", " ", text)
    spaced = re.sub(r"(?<=pixel)(?=[xy]\b)", " ", spaced)  # Tracker's pixelx
    letters = unicodedata.normalize("NFKD", spaced.casefold())
    return re.findall(r"\d+|[^\W\d_]+", "".join(c for c in letters if not unicodedata.combining(c)))
