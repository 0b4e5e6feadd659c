"""A recording made ready to draw: fixed scenery, the actors that move, and a view of them."""

from collections.abc import Iterator, Sequence

import numpy as np

from tumble._checks import Floats
from tumble._colors import Color
from tumble.air.fluid import surface_of
from tumble.draw import theme
from tumble.draw.scene.framing import (
    View,
    assumed_travel,
    chosen_view,
    fitted_view,
    one_period_wide,
)
from tumble.draw.scene.interpolation import dense_poses, poses_at
from tumble.draw.scene.joints import Joints
from tumble.draw.scene.overlays import Overlays
from tumble.draw.scene.primitives import Indices, Primitive
from tumble.draw.scene.sand import Grains
from tumble.draw.scene.shapes import Shapes
from tumble.draw.scene.timing import require_recording, rows_around, spread
from tumble.draw.scene.units import is_in_metres
from tumble.recording.recording import Recording

_FRAMING_SAMPLES = 200


class Stage:
    """What the three views share, whatever renders them."""

    def __init__(
        self,
        run: Recording,
        region: Sequence[float] | None = None,
        background: Color | None = None,
        overlays: Overlays | None = None,
    ) -> None:
        """A recording knows no joint's limits, so a world can give its `overlays`."""
        require_recording(run)
        self.run = run
        self.is_in_metres = is_in_metres(run.gravity, run.y_down)
        self.background = (
            None if background is None else theme.checked_rgba("background", background)
        )
        first_row = np.isnan(run.frames[..., 0]).argmin(axis=0)
        first = run.frames[first_row, np.arange(len(run.subjects)), :3]
        self.colors = colors = theme.body_colors(run.subjects, first[:, :2])

        # A static body that is added, moved or removed mid-run is an actor too.
        is_fixed = np.array(
            [
                subject.kind == "static"
                and not subject.reshapes
                and (run.frames[:, index, :3] == first[index]).all()
                for index, subject in enumerate(run.subjects)
            ],
            dtype=bool,
        )
        self._fixed = np.flatnonzero(is_fixed)
        self._scenery = self._shapes(self._fixed, colors)
        self._scenery_poses = first[self._fixed]

        # Renderers draw neighbours of one colour together.
        actors = np.flatnonzero(~is_fixed)
        self.actors: Indices = actors[np.lexsort(colors[actors].T)]
        """Indices into the recording's subjects. Per-actor arrays come in this order."""
        self.shapes = self._shapes(self.actors, colors)
        self._latest_shapes = 0, self.shapes
        self.first_poses = first[self.actors]
        self.last_poses = run.frames[-1, self.actors, :3]
        self.times, self.poses = dense_poses(run, self.actors)

        self._resting_poses = first
        self._overlays = overlays or Overlays(
            Joints.of(run),
            run.time,
            run.attractors,
            run.waters,
            surface_of(run.gravity[0], run.y_down),
        )
        self.is_joined = self._overlays.joints.joins(self.actors)
        is_dynamic = np.array([run.subjects[i].kind == "dynamic" for i in self.actors], dtype=bool)
        self.wraps = is_dynamic & ~self.is_joined & (run.wrap_x is not None)

        featured = theme.featured(run.subjects)
        self.is_featured = np.isin(self.actors, featured)
        self.legend = {run.subjects[i].label: colors[i] for i in featured if run.subjects[i].named}
        self.sands = [
            Grains(run, sand, theme.sand_color(index, sand.color))
            for index, sand in enumerate(run.sands)
        ]
        for sand, grains in zip(run.sands, self.sands, strict=True):
            if sand.name is not None and 1 < len(run.sands) <= theme.FEW:
                self.legend[sand.name] = grains.look.color
        self.view = self._fit_view() if region is None else chosen_view(region)

    def poses_at(self, times: Floats) -> Floats:
        return poses_at(self.run, times, self.actors)

    def shapes_at(self, time: float) -> Shapes:
        """The actors', with the parts that they had then."""
        changes = self.run._reshapes[:, 0]
        if changes.size:
            now = rows_around(self.run.time, np.array(time))[0]
            row = int(changes[changes <= now].max(initial=0))
            if row != self._latest_shapes[0]:
                self._latest_shapes = row, self._shapes(self.actors, self.colors, row)
        return self._latest_shapes[1]

    def cast(
        self, poses: Floats, time: float, pixel: float, opacity: float = 1.0
    ) -> list[Primitive]:
        """The actors in `poses`, with the joints, attractors and water of `time`."""
        shapes = self.shapes_at(time)
        bodies = shapes.primitives(poses, pixel, opacity)
        if self.run.wrap_x is not None:
            echoes = shapes.echoes(poses, self.wraps, self.run.wrap_x)
            bodies += shapes.primitives(echoes, pixel, opacity)
        everyone = self._resting_poses.copy()
        everyone[self.actors] = poses
        return self._overlays.around(bodies, everyone, time, pixel, self._middle_x, opacity)

    def sand(self, time: float, pixel: float, opacity: float = 1.0) -> list[Primitive]:
        return [sand.look.primitive(sand.at(time), pixel, opacity) for sand in self.sands]

    def last_cast(self, pixel: float) -> list[Primitive]:
        return self.cast(self.last_poses, self.run.time[-1], pixel)

    def scenery(self, pixel: float) -> list[Primitive]:
        poses = self._scenery_poses.copy()
        poses[self._scenery.is_ground, 0] = self._middle_x
        return self._scenery.primitives(poses, pixel)

    def separation(self, a: Floats, b: Floats) -> Floats:
        """About how far each actor's outline moves between two poses, or 0 if it misses one."""
        dx, dy, turn = np.moveaxis(b - a, -1, 0)
        swing = self.shapes.reach * self.shapes.shows_turning * np.abs(turn)
        return np.nan_to_num(np.hypot(dx, dy) + swing)

    @property
    def _middle_x(self) -> float:
        return (self.view.left + self.view.right) / 2

    def _shapes(self, indices: Indices, colors: Floats, row: int = 0) -> Shapes:
        return Shapes(
            [self.run.subjects[index].at(row) for index in indices],
            colors[indices],
            self.run.y_down,
        )

    def _fit_view(self) -> View:
        anchors = self._overlays.joints.fixed_points(self._fixed, self._resting_poses)
        if not (self.run.duration or self.run.gravity.any()):  # an orbit that has no path yet
            anchors = np.concatenate([anchors, self._overlays.attractors[0]])
        motion = np.concatenate(
            [anchors, *self._motion_bounds(), *(sand.bounds() for sand in self.sands)]
        )
        outlines = [
            *self._scenery.paths(self._scenery_poses),
            *self._overlays.paths(self._resting_poses),
        ]
        levels = self._scenery.ground_levels(self._scenery_poses)
        travel = 0 if self.run.duration else assumed_travel(self.shapes.reach)
        wrap_x, y_down = self.run.wrap_x, self.run.y_down
        view = fitted_view(motion, outlines, levels, travel, self._overlays.surfaces(), y_down)
        return view if wrap_x is None else one_period_wide(view, *wrap_x, y_down)

    def _motion_bounds(self) -> Iterator[Floats]:
        if not self.actors.size:
            return
        # Centres are cheap, so every row counts; whole outlines are placed at a sample of times.
        solid = ~self.shapes.is_ground
        for extreme in np.fmin, np.fmax:
            yield extreme.reduce(self.run.frames[..., :2])[self.actors[solid]]
        sample = spread(len(self.poses), _FRAMING_SAMPLES)
        for time, poses in zip(self.times[sample], self.poses[sample], strict=True):
            if (points := self.shapes_at(time).extremes(poses)).size:
                yield np.array([np.fmin.reduce(points), np.fmax.reduce(points)])
