// Paints the world at one instant, and finds the body under a finger.

const GRID_GAP = 70; // pixels, at least
const TRAIL_FRAMES = 2400;
const PICK_SLACK = 18; // pixels round a body that count as on it
const GRAINS_A_PATH = 64; // browsers fill many short paths quicker than a long one

function pathOf({ form, numbers }) {
  const path = new Path2D();
  if (form === "disc") path.arc(...numbers, 0, TURN);
  else for (const point of numbers) path.lineTo(...point);
  if (form !== "line") path.closePath();
  return path;
}

class Picture {
  constructor(run, camera) {
    Object.assign(this, { run, camera, theme: run.theme });
    for (const part of run.looks.flatMap((look) => look.parts)) part.path = pathOf(part);
    this.actors = run.bodies.filter((body) => !body.pose);
    this.reshaped = this.actors.filter((body) => body.reshapes).map((body) => [body, body.look]);
    this.dot = this.actors.length <= run.theme.MANY_DOTS ? run.theme.DOT_RADIUS : run.theme.CROWD_DOT_RADIUS;
    this.grains = run.sands.map(grainsByTone);
    this.sandTimes = run.sandTimes.row(0);
    this.poses = posesAt(run, run.start);
  }

  paint(time, chosen) {
    const { run, camera, theme } = this;
    camera.measure();
    const pen = (this.pen = freshPen(camera.canvas));
    const poses = (this.poses = posesAt(run, time));
    for (const [body, first] of this.reshaped) {
      const last = body.reshapes.findLast(([since]) => frameAt(run, since) <= frameAt(run, time));
      body.look = last ? run.looks[last[1]] : first;
    }
    if (chosen) camera.follow(poses[chosen.index]);
    const joints = placeJoints(run, poses, time, camera);
    pen.save();
    if (run.wrap) this.clipToPeriod();
    if (run.background) {
      Object.assign(pen, { fillStyle: run.background }).fillRect(0, 0, camera.width, camera.height);
    } else this.paintGrid();
    for (const body of run.bodies) if (body.pose) this.paintBody(body, body.pose);
    for (const body of this.actors) if (body.isFeatured || body === chosen) this.paintTrail(body, time);
    this.paintSand(time);
    paintLinks(pen, joints, theme);
    for (const body of this.actors) for (const pose of this.places(body)) this.paintBody(body, pose);
    if (chosen) for (const pose of this.places(chosen)) this.paintBody(chosen, pose, true);
    paintFittings(pen, joints, theme);
    paintPins(pen, joints, theme);
    for (const point of attractorsAt(run, time)) paintCross(pen, camera.toScreen(point), theme);
    paintWater(pen, run, Math.max(frameAt(run, time), 0), camera);
    pen.restore();
    this.paintLabels();
  }

  /** The body's pose, and its echo across the periodic boundary; none while it is not in the world. */
  places(body) {
    const [x, y, angle] = this.poses[body.index];
    const other = body.wraps ? echo(x, body.look.reach, this.run.wrap) : NaN;
    return [x, other].filter((at) => !Number.isNaN(at)).map((at) => [at, y, angle]);
  }

  bodyAt(point) {
    const { camera } = this;
    const target = camera.toWorld(point);
    let [nearest, least] = [null, PICK_SLACK];
    this.pen.resetTransform();
    for (const body of this.actors.toReversed()) {
      const { parts, unit } = body.look;
      for (const [x, y, angle] of this.places(body)) {
        const distance = Math.hypot(target[0] - x, target[1] - y) * camera.scale;
        const local = toWorld([(target[0] - x) / unit, (target[1] - y) / unit], [0, 0, -angle]);
        const covers = ({ form, path }) => form !== "line" && this.pen.isPointInPath(path, ...local);
        if (parts.some(covers)) return body;
        if (distance < least) [nearest, least] = [body, distance];
      }
    }
    return nearest;
  }

  clipToPeriod() {
    const { pen, camera, theme } = this;
    const [left, right] = this.run.wrap.map((x) => camera.screenX(x));
    Object.assign(pen, { fillStyle: theme.GRID }).fillRect(0, 0, camera.width, camera.height);
    pen.beginPath();
    pen.rect(left, 0, right - left, camera.height);
    Object.assign(pen, { fillStyle: theme.PAPER }).fill();
    pen.clip();
  }

  gridLines() {
    const { camera } = this;
    const step = roundStep(GRID_GAP / camera.scale);
    const [left, bottom] = camera.toWorld([0, camera.height]);
    const [right, top] = camera.toWorld([camera.width, 0]);
    return { step, xs: ticks(left, right, step), ys: ticks(Math.min(bottom, top), Math.max(bottom, top), step) };
  }

  paintGrid() {
    const { pen, camera } = this;
    const { xs, ys } = this.gridLines();
    pen.fillStyle = this.theme.GRID;
    for (const x of xs) pen.fillRect(Math.round(camera.screenX(x)), 0, 1, camera.height);
    for (const y of ys) pen.fillRect(0, Math.round(camera.screenY(y)), camera.width, 1);
  }

  paintLabels() {
    const { pen, camera } = this;
    const { step, xs, ys } = this.gridLines();
    const metric = step < 0.01 ? [" mm", 1e-3] : step < 1000 ? [" m", 1] : [" km", 1e3];
    const [unit, metres] = this.run.inMetres ? metric : ["", 1];
    // On a slip of paper, since sand, a body or a dark background may lie under it.
    const label = (value, x, y, shareToLeft) => {
      const text = format(value / metres, step / metres) + unit;
      const { width } = pen.measureText(text);
      const left = x - shareToLeft * width;
      pen.beginPath();
      pen.roundRect(left - 4, y - 11, width + 8, 15, 4);
      Object.assign(pen, { fillStyle: this.theme.PAPER }).fill();
      Object.assign(pen, { fillStyle: this.theme.CAPTION }).fillText(text, left, y);
    };
    for (const x of xs) {
      const at = camera.screenX(x);
      if (at > 30 && at < camera.width - 30) label(x, at, camera.height - 7, 0.5);
    }
    for (const y of ys) {
      const at = camera.screenY(y);
      if (at > 20 && at < camera.height - 20) label(y, 8, at - 5, 0);
    }
  }

  paintBody({ look }, [x, y, angle], isChosen = false) {
    const { pen, camera, theme } = this;
    const center = camera.toScreen([look.isGround ? camera.x : x, y]);
    const size = look.isGround ? Infinity : look.reach * camera.scale;
    const margin = size + theme.DOT_RADIUS + theme.WALL_WIDTH;
    if (Math.abs(center[0] - camera.width / 2) > camera.width / 2 + margin) return;
    if (Math.abs(center[1] - camera.height / 2) > camera.height / 2 + margin) return;
    const dot = isChosen ? theme.DOT_RADIUS : this.dot;
    if (size < dot) return paintDisc(pen, center, dot, look.color, isChosen && theme.INK, theme.EDGE_WIDTH);

    // Edges thin out with the body, or a crowd would be all edge. The ground is endless at any zoom.
    const thinning = Math.min(1, Math.floor(size / 2) / 4);
    const scale = look.isGround ? 1 : look.unit * camera.scale;
    pen.save();
    pen.translate(...center);
    pen.scale(scale, -camera.up * scale);
    pen.rotate(angle);
    for (const { form, path, fill, stroke, width } of look.parts) {
      if (form !== "line") Object.assign(pen, { fillStyle: fill }).fill(path);
      const isMarked = isChosen && form !== "line";
      const pixels = isMarked ? theme.WALL_WIDTH : width * (width > theme.EDGE_WIDTH ? 1 : thinning);
      if (!pixels) continue;
      Object.assign(pen, { strokeStyle: isMarked ? theme.INK : stroke, lineWidth: pixels / scale });
      pen.stroke(path);
    }
    pen.restore();
  }

  paintTrail(body, time) {
    const { pen, run, camera } = this;
    const last = Math.floor(frameAt(run, time));
    const points = [];
    for (let frame = Math.max(0, last - TRAIL_FRAMES), before = NaN; frame <= last; frame++) {
      const x = run.states.x.at(body.track, frame);
      if (leaps(before, x, run.wrap)) points.push([NaN, NaN]);
      points.push(camera.toScreen([x, run.states.y.at(body.track, frame)]));
      before = x;
    }
    pen.globalAlpha = 0.45;
    strokeLine(pen, points, body.look.color, this.theme.TRAIL_WIDTH);
    pen.globalAlpha = 1;
  }

  paintSand(time) {
    const { pen, run, camera } = this;
    const instant = locate(this.sandTimes, time);
    let waiting = 0;
    const flush = () => {
      pen.fill();
      pen.beginPath();
      waiting = 0;
    };
    const add = (worldX, worldY, radius) => {
      const [x, y] = [camera.screenX(worldX), camera.screenY(worldY)];
      const r = Math.max(radius * camera.scale + this.theme.GRAIN_BLEED, this.theme.CROWD_DOT_RADIUS);
      if (!(x > -r && x < camera.width + r && y > -r && y < camera.height + r)) return;
      pen.moveTo(x + r, y);
      pen.arc(x, y, r, 0, TURN);
      if (++waiting === GRAINS_A_PATH) flush();
    };
    pen.beginPath();
    run.sands.forEach((sand, index) =>
      this.grains[index].forEach((grains, tone) => {
        pen.fillStyle = sand.tones[tone];
        forEachGrain(sand, grains, instant, run.wrap, add);
        flush();
      }),
    );
  }
}
