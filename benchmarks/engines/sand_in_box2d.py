"""A bed of grains in Box2D, tuned until it overlaps about as little as tumble's does."""

import numpy as np
import pyb2d3 as b2d  # type: ignore[import-untyped, import-not-found, unused-ignore]

from benchmarks.sand_rigs import Bed
from benchmarks.scene import DT, Floats, G

SUBSTEPS = 48
CONTACT_HERTZ = 720
SCALE = 10
"""Box2D's tolerances are fixed in metres. Scaling lengths and gravity alike keeps the times."""


class TunedBed:
    def __init__(self, bed: Bed, width: float) -> None:
        self._world = b2d.World(gravity=(0, -G * SCALE), contact_hertz=CONTACT_HERTZ)
        self._world.sleeping_enabled = False
        material = b2d.shape_def(density=1, material=b2d.surface_material(friction=0.5))
        side = width * SCALE
        for centre in (0, -side / 2), (-side, side / 2), (side, side / 2):
            wall = self._world.create_body(type=b2d.BodyType.STATIC, position=centre)
            wall.create_shape(material, b2d.box(side / 2, side / 2))
        self._grains = []
        for (x, y), radius in zip(bed.position.tolist(), bed.radius.tolist(), strict=True):
            grain = self._world.create_body(
                type=b2d.BodyType.DYNAMIC, position=(x * SCALE, y * SCALE)
            )
            grain.create_shape(material, b2d.circle(radius=radius * SCALE))
            self._grains.append(grain)

    def step(self) -> None:
        self._world.step(DT, SUBSTEPS)

    def positions(self) -> Floats:
        return np.array([(grain.position[0], grain.position[1]) for grain in self._grains]) / SCALE
