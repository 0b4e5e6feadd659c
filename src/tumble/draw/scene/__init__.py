"""A recording or a world as primitives: discs, polygons and lines. No renderer is known here."""
