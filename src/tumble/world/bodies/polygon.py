"""From a user's outline to what the engine needs: its area, and convex pieces that tile it."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tumble.errors import InputError

Points = NDArray[np.float64]
# Directed edge (a, b) -> the corner that follows b in the piece on the edge's left.
Mesh = dict[tuple[int, int], int]

MAX_CORNERS = 1000
# Triangles are cut on an integer grid of this many cells across, where every test is exact.
_GRID = 2**30
# Detail below this share of an outline's size is noise. It spans ten cells of the grid, so
# rounding to the grid cannot make an outline cross itself.
_RESOLUTION = 1e-8


def simple_outline(points: Points) -> Points:
    """The corners of `points`, anticlockwise, without repeated or collinear points."""
    if len(points) < 3:
        raise InputError(f"a polygon needs at least 3 corners, not {len(points)}. Add points.")
    tolerance = _tolerance(points)
    corners = _corner_indices(points, tolerance)
    if len(corners) > MAX_CORNERS:
        raise InputError(
            f"the polygon has {len(corners)} corners and the limit is {MAX_CORNERS}. "
            "Simplify the outline, or use add_chain for fixed terrain."
        )
    outline = points[corners]
    if len(outline) < 3 or _is_flat(outline, tolerance):
        raise InputError(
            f"the polygon has no area: its {len(points)} points lie on one line. "
            "Give at least 3 corners that do not, or use add_capsule for a rod."
        )
    _refuse_self_contact(outline, corners, tolerance)
    local = outline - outline[0]
    anticlockwise = _cross(local, np.roll(local, -1, axis=0)).sum() > 0
    return outline if anticlockwise else outline[::-1].copy()


def area_properties(outline: Points) -> tuple[float, Points, float]:
    """Area, centroid, and second moment of area about the centroid, of an anticlockwise outline."""
    # Sums about a nearby point keep their digits far from the origin.
    start = outline - outline[0]
    end = np.roll(start, -1, axis=0)
    twice_areas = _cross(start, end)
    centroid = twice_areas @ (start + end) / (3 * twice_areas.sum())
    start, end = start - centroid, end - centroid
    moment = _cross(start, end) @ (start * start + start * end + end * end).sum(axis=1) / 12
    return float(twice_areas.sum() / 2), outline[0] + centroid, float(moment)


def convex_pieces(outline: Points) -> list[Points]:
    """Strictly convex anticlockwise pieces that tile an outline from `simple_outline`."""
    if (_bulges(outline) > 0).all():
        return [outline]
    low = outline.min(axis=0)
    grid = np.rint((outline - low) / _size(outline) * _GRID).astype(np.int64)
    straight = _tolerance(outline) / 8
    mesh = _clip_ears(grid)
    _flip_to_delaunay(mesh, grid)
    _remove_needless_diagonals(mesh, outline, straight)
    return [_without_straight_corners(outline[face], straight) for face in _faces(mesh)]


def diagonals(starts: Points, ends: Points, outline: Points) -> NDArray[np.bool_]:
    """Which edges of the convex pieces hold no edge of the outline."""
    edges = (ends - starts) @ (1, 1j)
    lengths, tolerance = np.abs(edges)[:, None], _tolerance(outline) / 2
    # Each corner as each edge sees it: along is real, and across imaginary.
    seen = (outline @ (1, 1j) - (starts @ (1, 1j))[:, None]) * lengths / edges[:, None]
    on_edge = np.abs(seen - seen.real.clip(0, lengths)) <= tolerance
    return np.asarray(~(on_edge & np.roll(on_edge, -1, axis=1)).any(axis=1))


def _size(points: Points) -> float:
    return float(np.ptp(points, axis=0).max())


def _tolerance(points: Points) -> float:
    rounding = 16 * math.ulp(np.abs(points).max())
    return max(_RESOLUTION * _size(points), rounding)


def _cross(a: NDArray[Any], b: NDArray[Any]) -> NDArray[Any]:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def _bulges(ring: Points) -> Points:
    """How far each corner stands out from the chord between its neighbours; a dent is negative."""
    before = np.roll(ring, 1, axis=0)
    chord = np.roll(ring, -1, axis=0) - before
    return _cross(ring - before, chord) / np.hypot(*chord.T)


def _corner_indices(points: Points, tolerance: float) -> list[int]:
    """The points that do not lie on the straight way from the one before to the one after."""
    z = [complex(x, y) for x, y in points.tolist()]

    def on_the_way(before: int, point: int, after: int) -> bool:
        chord, offset = z[after] - z[before], z[point] - z[before]
        share = min(max((offset / chord).real, 0), 1) if chord else 0
        return abs(offset - share * chord) <= tolerance

    kept: list[int] = []
    for index in range(len(z)):
        if kept and abs(z[index] - z[kept[-1]]) <= tolerance:
            continue
        while len(kept) > 1 and on_the_way(kept[-2], kept[-1], index):
            kept.pop()
        kept.append(index)
    while len(kept) > 2:  # where the end meets the start
        if on_the_way(kept[-2], kept[-1], kept[0]):
            kept.pop()
        elif on_the_way(kept[-1], kept[0], kept[1]):
            kept.pop(0)
        else:
            break
    return kept


def _is_flat(outline: Points, tolerance: float) -> bool:
    local = outline - outline[0]
    lengths = np.hypot(*local.T)
    return bool(np.abs(_cross(local, local[lengths.argmax()])).max() <= tolerance * lengths.max())


def _refuse_self_contact(outline: Points, given_index: list[int], tolerance: float) -> None:
    count = len(outline)
    edges = np.roll(outline, -1, axis=0) - outline
    lengths = np.hypot(*edges.T)[:, None]
    directions = (edges / lengths)[:, None]
    # Each of these is indexed [edge, corner].
    offsets = outline[None] - outline[:, None]
    along = (directions * offsets).sum(axis=2)
    across = _cross(directions, offsets)
    distance = np.hypot(along - along.clip(0, lengths), across)
    own = np.arange(count)
    distance[own, own] = distance[own, (own + 1) % count] = np.inf
    side = np.sign(across) * (np.abs(across) > tolerance)
    straddles = side * np.roll(side, -1, axis=1) < 0

    def corner(index: int) -> str:
        x, y = outline[index % count]
        return f"points[{given_index[index % count]}] = ({x:.10g}, {y:.10g})"

    def edge(index: int) -> str:
        return f"the edge from {corner(index)} to {corner(index + 1)}"

    if len(crossings := np.argwhere(straddles & straddles.T)):
        first, second = crossings[0]
        raise InputError(
            f"the polygon crosses itself: {edge(first)} crosses {edge(second)}. "
            "List the corners in order around the outline."
        )
    if len(touches := np.argwhere(distance <= tolerance)):
        touched, touching = touches[0]
        raise InputError(
            f"the polygon touches itself: {corner(touching)} lies on {edge(touched)}. "
            "Move that point, or make two polygons."
        )


def _add_triangle(mesh: Mesh, a: int, b: int, c: int) -> None:
    mesh[a, b], mesh[b, c], mesh[c, a] = c, a, b


def _clip_ears(grid: NDArray[np.int64]) -> Mesh:
    """Any triangulation: cut off corners whose triangle holds no other corner."""
    mesh: Mesh = {}
    ring = list(range(len(grid)))

    def is_ear(a: int, b: int, c: int) -> bool:
        if _cross(grid[b] - grid[a], grid[c] - grid[a]) <= 0:
            return False
        corners = grid[[a, b, c], None]
        sides = grid[[b, c, a], None] - corners
        inside = (_cross(sides, grid[ring] - corners) >= 0).all(axis=0)
        return int(inside.sum()) == 3

    def around(position: int) -> tuple[int, int, int]:
        return ring[position - 1], ring[position], ring[(position + 1) % len(ring)]

    # Cutting an ear changes only whether its two neighbours are ears.
    ears = {corner for corner in ring if is_ear(*around(corner))}
    while len(ring) > 2:
        position = ring.index(min(ears))
        before, tip, after = around(position)
        _add_triangle(mesh, before, tip, after)
        del ring[position]
        ears -= {before, tip, after}
        ears |= {corner for corner in (before, after) if is_ear(*around(ring.index(corner)))}
    return mesh


def _diagonals(mesh: Mesh) -> list[tuple[int, int]]:
    return [(a, b) for a, b in mesh if a < b and (b, a) in mesh]


def _flip_to_delaunay(mesh: Mesh, grid: NDArray[np.int64]) -> None:
    """Swap diagonals until the smallest angle is as large as it can be (Lawson's flips)."""
    cells = grid.tolist()  # Python's integers, since the circle test needs 124 bits

    def inside_circle(a: int, b: int, c: int, point: int) -> bool:
        px, py = cells[point]
        (ax, ay), (bx, by), (cx, cy) = ((cells[i][0] - px, cells[i][1] - py) for i in (a, b, c))
        return (
            (ax * ax + ay * ay) * (bx * cy - by * cx)
            + (bx * bx + by * by) * (cx * ay - cy * ax)
            + (cx * cx + cy * cy) * (ax * by - ay * bx)
        ) > 0

    pending = _diagonals(mesh)
    while pending:
        a, b = pending.pop()
        if (a, b) in mesh and (b, a) in mesh and inside_circle(a, b, mesh[a, b], mesh[b, a]):
            left, right = mesh.pop((a, b)), mesh.pop((b, a))
            _add_triangle(mesh, a, right, left)
            _add_triangle(mesh, b, left, right)
            pending += [(a, right), (right, b), (b, left), (left, a)]


def _remove_needless_diagonals(mesh: Mesh, outline: Points, straight: float) -> None:
    """Join neighbours whose union is convex (Hertel and Mehlhorn).

    The longest diagonals go first, which leaves short cuts and so fat pieces.
    """
    previous = {(b, c): a for (a, b), c in mesh.items()}
    for a, b in sorted(_diagonals(mesh), key=lambda ends: -math.dist(*outline[list(ends)])):
        joints = [(previous[a, b], a, mesh[b, a]), (previous[b, a], b, mesh[a, b])]
        if all(_bulges(outline[list(joint)])[1] >= -straight for joint in joints):
            del mesh[a, b], mesh[b, a]
            for before, corner, after in joints:
                mesh[before, corner], previous[corner, after] = after, before


def _faces(mesh: Mesh) -> list[list[int]]:
    unvisited, faces = dict(mesh), []
    for a, b in mesh:
        face = []
        while (a, b) in unvisited:
            face.append(a)
            a, b = b, unvisited.pop((a, b))
        if face:
            faces.append(face)
    return faces


def _without_straight_corners(piece: Points, straight: float) -> Points:
    while len(piece) > 3 and (bulges := _bulges(piece)).min() <= straight:
        piece = np.delete(piece, bulges.argmin(), axis=0)
    return piece
