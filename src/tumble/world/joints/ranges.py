"""What joints' numbers may be. Within these a spring's energy cannot overflow."""

from tumble._checks import LENGTH, between

OFFSET = between(-LENGTH.most, LENGTH.most, "a finite number from -1e20 to 1e20")
"""An anchor's coordinate, a limit or a target."""
LENGTH_OR_ZERO = between(0.0, LENGTH.most, "a finite number, 0 or more, up to 1e20")
COEFFICIENT = between(0.0, 1e100, "a finite number, 0 or more, up to 1e100")
"""A stiffness or a damping."""
