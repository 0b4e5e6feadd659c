"""The classes that a world's file can hold."""

from tumble._archive.values import Codec
from tumble.air.drag import LinearDrag, QuadraticDrag, SphereDrag, TableDrag
from tumble.air.fluid import Fluid
from tumble.recording.subjects import Outline
from tumble.world.bodies.geometry import Figures
from tumble.world.sand.catalog import Material

CODEC = Codec(LinearDrag, QuadraticDrag, SphereDrag, TableDrag, Fluid, Figures, Material, Outline)
