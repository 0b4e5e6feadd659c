"""Columns of a table as memory views, which read and write one number much faster than arrays."""

from typing import Any

from numpy.typing import NDArray

_NAMES = {
    "bodies": "position velocity force step_force angle angular_velocity torque step_torque mass "
    "inertia inverse_mass inverse_inertia size reach kind awake edited disabled refilter serial "
    "generation first_shape first_edge first_joint joint_count buoyancy gravity_scale "
    "angular_damping floor_friction first_curve_point curve_points displaced",
    "shapes": "body next part radius first_vertex vertex_count endless has_internal_edges sensor "
    "sticky one_way layer ignored_layers collision_group friction yields_friction static_friction "
    "restitution rolling surface_speed",
    "constraints": "a b serial owner sibling kind role alive idle collide anchor_a anchor_b axis "
    "start_angle target force torque speed max_force stiffness damping break_force break_torque "
    "weight wrap",
    "contacts": "a b shape_a shape_b touching sensor",
    "edges": "next",
    "sim": "time ticks y_down wrap joints_changed broken breakable springs has_special_surfaces "
    "has_sticky",
}


def _declare(table: str, dtype: Any) -> Any:
    """Slots are the fastest attributes to look up."""
    plain = [name for name in _NAMES[table].split() if not dtype[name].shape]
    vectors = [name for name in _NAMES[table].split() if dtype[name].shape]
    names = [*plain, *(f"{name}_{axis}" for name in vectors for axis in "xy")]
    return type("Cells", (), {"__slots__": names}), plain, vectors


_DECLARED: dict[str, Any] = {}


def cells_of(table: str, rows: NDArray[Any]) -> Any:
    """`cells.angle[slot]` is a plain number. A vector is two columns: `force_x` and `force_y`."""
    if table not in _DECLARED:
        _DECLARED[table] = _declare(table, rows.dtype)
    kind, plain, vectors = _DECLARED[table]
    cells = kind()
    for name in plain:
        setattr(cells, name, rows[name].data)
    for name in vectors:
        x, y = rows[name].T
        setattr(cells, f"{name}_x", x.data)
        setattr(cells, f"{name}_y", y.data)
    return cells
