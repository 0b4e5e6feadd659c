"""What a heading says its column holds."""

import re
import unicodedata
from typing import NamedTuple

from tumble.lab.reading.headings import FRAMES, PIXELS, Heading

# The first kind that a heading mentions wins, so "X Position" is x and "Drop time" is time.
_WORDS = {
    "x": "x horizontal",
    "y": "y vertical",
    "z": "z",
    "time": "t time times timestamp temps tiempo tempo zeit tijd tid seconds",
    "frame": "frame frames image bild",
    "height": "h height heights altitude elevation hauteur altura altezza hohe hoehe hoogte",
    "position": "position pos posicion posicao posizione",
    "run": "run trial drop throw shot attempt essai versuch object ball particle track id",
}
_KINDS = {kind: set(words.split()) for kind, words in _WORDS.items()}
_FILLERS = {*_KINDS["position"], "coord", "coordinate", "axis", "number", "no", "nr", "index"}
_DERIVED = re.compile(
    r"v|vel|velocity|speed|vitesse|velocidad|geschwindigkeit|acc|accel|acceleration|force|momentum"
    r"|err|error|uncertainty|incertitude|sigma|σ|std|sd|residual|delta|δ|diff|step|interval|rate"
    r"|angle|squared"
)


class Role(NamedTuple):
    kind: str
    owner: str
    """The heading's other words, which tell one object's columns from another's."""


def role_of(heading: Heading) -> Role | None:
    prefix, _, name = heading.name.rpartition(":")  # Logger Pro: "VideoAnalysis: X (m)"
    if not name.strip():
        prefix, name = "", prefix
    words = _words(name)
    if "/" in heading.unit or re.search("[²^]", heading.text.partition("(")[0]):
        return None
    group = _words(heading.group)
    if any(map(_DERIVED.fullmatch, words)) or group[:1] in (["velocity"], ["acceleration"]):
        return None
    for kind, known in _KINDS.items():
        if known.intersection(words):
            owner = [word for word in words if word not in known and word not in _FILLERS]
            if kind == "time" and heading.unit in FRAMES:
                kind = "frame"
            return Role(kind, " ".join([prefix.strip(), *owner]).strip())
    return None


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
