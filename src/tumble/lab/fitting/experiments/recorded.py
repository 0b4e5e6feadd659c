"""A fitted experiment as a `Recording`, which can be drawn and replayed like any run."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tumble._checks import Floats
from tumble.lab.fitting.estimation.solve import Points
from tumble.recording.energy import Energy
from tumble.recording.recording import Recording
from tumble.recording.subjects import Outline, Subject, Tie

_INSTANT = 1e-4  # of the time between rows


class Apparatus(NamedTuple):
    """What there is besides the paths. The tracked bodies are discs."""

    radius: float
    loss: str
    """The entry of the ledger that takes the energy which is lost."""
    gravity: complex = 0
    masses: Sequence[float] = (1.0,)
    joint: tuple[str, complex] | None = None
    """Its kind, and its fixed end."""
    spring: tuple[float, complex] = (0.0, 0)
    """Its stiffness, and where it holds the body at rest."""
    surface: Sequence[complex] = ()


def recording_of(
    apparatus: Apparatus, names: Sequence[str], paths: Callable[[Floats], Points], time: Floats
) -> Recording:
    instant = _INSTANT * time[1]
    position = paths(time).T
    velocity = (paths(time + instant).T - position) / instant
    still = np.zeros(position.shape)
    frames = np.dstack([position.real, position.imag, still, velocity.real, velocity.imag, still])
    disc = Outline("circle", np.zeros((1, 2)), apparatus.radius)
    subjects = [
        Subject(name, True, "dynamic", (disc,), mass)
        for name, mass in zip(names, apparatus.masses, strict=True)
    ]
    if apparatus.surface:
        chain = Outline("chain", _pairs(apparatus.surface))
        subjects.append(Subject("slope", False, "static", (chain,), math.inf))
        frames = np.pad(frames, ((0, 0), (0, 1), (0, 0)))
    ties = []
    if apparatus.joint:
        kind, fixed_end = apparatus.joint
        ties.append(Tie(kind, None, 0, _pairs([fixed_end, 0]), 0, math.inf))
    gravity = np.broadcast_to(_pairs([apparatus.gravity]), (len(time), 2))
    ledger = _ledger(apparatus, position, velocity)
    return Recording(time, subjects, frames, ledger, ties, gravity=gravity)


def _ledger(apparatus: Apparatus, position: Points, velocity: Points) -> Energy[Floats]:
    masses, (stiffness, rest) = np.array(apparatus.masses), apparatus.spring
    kinetic = np.abs(velocity) ** 2 @ masses / 2
    potential = -(position * np.conj(apparatus.gravity)).real @ masses
    spring = stiffness * np.abs(position[:, 0] - rest) ** 2 / 2
    total, none = kinetic + potential + spring, np.zeros(len(position))
    losses = dict.fromkeys(("drag", "friction", "impacts", "damping"), none)
    losses[apparatus.loss] = total[0] - total
    return Energy(kinetic, potential, spring, none + total[0], none, **losses)


def _pairs(points: Sequence[complex]) -> Floats:
    return np.column_stack([np.real(points), np.imag(points)])
