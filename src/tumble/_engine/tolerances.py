"""The engine's tolerances. Lengths are shares of the size of the smaller dynamic body."""

EXACT = 1e-9
"""An impact is located to within this gap."""

TOUCH = 1e-4
"""Shapes this close touch, and a bounce that would rise no higher ends."""

SLOP = 5e-3
"""Shapes that clip each other by less than this slide past, as from one tile to the next."""

MARGIN = 0.02
"""The solver watches a gap this wide even if nothing is closing it."""

PADDING = 0.06
"""A shape moves this far before it looks for new neighbours."""

LOOK_AHEAD = 4.0
"""How many ticks before it gets there a body takes account of a corner or an internal edge."""

ONE_WAY = 0.5
"""A one-way shape stops what meets it within the angle that has this cosine, 60°."""

RIGID_PENETRATION = 0.01
"""How much deeper a rigid contact may end a substep, at a point that the solver did not watch."""

WALL_PENETRATION = 0.1
"""How deep a soft contact may press into an immovable body before it is stopped."""

DEEPEST = 3 * WALL_PENETRATION
"""No pile presses a body this deep into a wall."""

BODY_PENETRATION = 0.35
"""How much deeper it may press into a dynamic body in one tick."""
