// Joints and attractors, as the scene draws them. Their sizes are in pixels, so they are laid out for each zoom.

const WORLD_POSE = [0, 0, 0];

/** The joints that hold at `time`, with their points on the screen. */
function placeJoints(run, poses, time, camera) {
  return run.joints.flatMap((joint) => {
    const frames = joint.bodies.map((index) => (index === null ? WORLD_POSE : poses[index]));
    const holds = (joint.start ?? -Infinity) <= time && time < (joint.end ?? Infinity);
    if (!holds || frames.flat().some(Number.isNaN)) return [];
    const place = (point, side) => camera.toScreen(toWorld(point, frames[side]));
    return {
      kind: joint.kind,
      isOnWorld: joint.bodies[0] === null,
      ends: joint.anchors.map(place),
      centers: frames.map((frame) => camera.toScreen(frame)),
      rail: joint.rail?.map((point) => place(point, 0)),
    };
  });
}

function paintLinks(pen, joints, theme) {
  for (const { kind, isOnWorld, ends, centers, rail } of joints) {
    const [[x, y], [toX, toY]] = ends;
    if (rail) strokeLine(pen, rail, theme.RULE, theme.RAIL_WIDTH);
    else if (isOnWorld) {
      const corners = theme.BRACKET.map(([u, v]) => [x + u * theme.PIVOT_SIZE, y - v * theme.PIVOT_SIZE]);
      strokeLine(pen, corners, theme.SCENERY_EDGE, 2 * theme.EDGE_WIDTH);
      Object.assign(pen, { fillStyle: theme.SCENERY }).fill();
    }
    if (kind === "rod") strokeLine(pen, ends, theme.JOINT, theme.ROD_WIDTH);
    if (kind === "rope") strokeLine(pen, ends, theme.ROPE, theme.CORD_WIDTH);
    if (kind === "spring") {
      const [dx, dy] = [toX - x, toY - y];
      const side = theme.COIL_RADIUS / Math.max(Math.hypot(dx, dy), 1);
      const coil = theme.COIL.map(([u, v]) => [x + u * dx + v * side * dy, y + u * dy - v * side * dx]);
      strokeLine(pen, coil, theme.JOINT, theme.CORD_WIDTH);
    }
    if (kind === "hinge" || kind === "weld") {
      for (const side of isOnWorld ? [1] : [0, 1]) {
        strokeLine(pen, [ends[side], centers[side]], theme.JOINT, theme.CORD_WIDTH);
      }
    }
  }
}

function paintPins(pen, joints, theme) {
  const scale = Math.min(1, Math.sqrt(theme.MANY_PINS / joints.length));
  for (const { kind, ends } of joints) {
    const fill = kind === "weld" ? theme.JOINT : theme.PAPER;
    for (const end of ["rod", "rope", "spring"].includes(kind) ? ends : [ends[1]]) {
      paintDisc(pen, end, scale * theme.PIN_RADIUS, fill, theme.JOINT, scale * theme.EDGE_WIDTH);
    }
  }
}

function paintCross(pen, [x, y], { CROSS_SIZE: arm, JOINT, CORD_WIDTH }) {
  strokeLine(pen, [[x - arm, y], [x + arm, y], [NaN, NaN], [x, y - arm], [x, y + arm]], JOINT, CORD_WIDTH);
}
