"""Scenes of hinged bodies, and how well their hinges hold."""

import numpy as np

from benchmarks.scene import Box, Circle, Floats, Group, Hinge, Scene

SIDE = 100
_HUNG_FROM = np.linspace(0, SIDE - 1, 11).round().astype(int).tolist()


def _lattice() -> Floats:
    row, column = np.divmod(np.arange(SIDE * SIDE), SIDE)
    return np.column_stack([column, -row]).astype(float)


def joint_grid() -> Scene:
    """Discs 1 m apart, hinged midway to their neighbours, hung from 11 of the top row."""
    centres = _lattice()
    hinges = [Hinge(None, column, (column, 0)) for column in _HUNG_FROM]
    for index, (x, y) in enumerate(centres.tolist()):
        if index >= SIDE:
            hinges.append(Hinge(index - SIDE, index, (x, y + 0.5)))
        if index % SIDE:
            hinges.append(Hinge(index - 1, index, (x - 0.5, y)))
    return Scene([Group(Circle(0.4), centres)], sleep=False, hinges=hinges)


def grid_sag(positions: Floats) -> float:
    """How far the grid's lowest disc is below the bottom row's start."""
    return float(1 - SIDE - positions[:, 1].min())


def chain_with_ball(links: int, ball_mass: float) -> Scene:
    """Links of 1 m and 1 kg, level from a pivot at the origin, then a ball of radius 0.5."""
    bars = Group(Box(1, 0.1), [(link + 0.5, 0) for link in range(links)])
    ball = Group(Circle(0.5), [(links + 0.5, 0)], mass=ball_mass)
    hinges = [Hinge(body - 1 if body else None, body, (body, 0)) for body in range(links + 1)]
    return Scene([bars, ball], hinges=hinges)


def chain_stretch(positions: Floats, angles: Floats) -> float:
    """The gaps at all of that chain's hinges, over its length."""
    half = np.column_stack([np.cos(angles), np.sin(angles)]) / 2
    tails = np.concatenate([np.zeros((1, 2)), (positions + half)[:-1]])
    return float(np.hypot(*(positions - half - tails).T).sum() / (len(positions) - 1))
