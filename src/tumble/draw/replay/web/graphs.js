// Graphs against time, with a cursor that follows the replay and can be dragged.

const GRAPH_INSET = { left: 46, right: 8, top: 8, bottom: 18 };
const GRAPH_COLUMNS = 1000; // more than a graph has pixels

/** The frames that a curve is drawn through: the ends, peaks and troughs of each column. */
function outline(values) {
  const frames = [];
  const stride = Math.ceil(values.length / GRAPH_COLUMNS);
  for (let first = 0; first < values.length; first += stride) {
    const last = Math.min(first + stride, values.length) - 1;
    let [low, high] = [first, first];
    for (let frame = first; frame <= last; frame++) {
      if (values[frame] < values[low] || Number.isNaN(values[low])) low = frame;
      if (values[frame] > values[high] || Number.isNaN(values[high])) high = frame;
    }
    frames.push(...new Set([first, Math.min(low, high), Math.max(low, high), last]));
  }
  return frames;
}

/** A tap or a drag calls `seek`. A finger that goes up or down is scrolling, and does not. */
function listenForSeeking(canvas, seek) {
  let [start, isSeeking] = [null, false];
  canvas.onclick = seek;
  canvas.onpointerdown = (event) => ([start, isSeeking] = [event, event.pointerType === "mouse"]);
  canvas.onpointermove = (event) => {
    if (!start || event.buttons !== 1) return;
    const [across, down] = [event.clientX - start.clientX, event.clientY - start.clientY].map(Math.abs);
    isSeeking ||= across > Math.max(2 * TAP_SLACK, 2 * down);
    if (isSeeking) seek(event);
  };
}

class Graph {
  /** Each of `curves` is { name, color, values }, with a `wrap` if it crosses a periodic boundary. */
  constructor(title, run, curves, onSeek) {
    Object.assign(this, { run, curves, canvas: element("canvas") });
    for (const curve of curves) curve.frames = outline(curve.values);
    this.readings = curves.map(() => element("span"));
    const keys = curves.map(({ name, color }, i) => element("span", swatch(color), `${name} `, this.readings[i]));
    const caption = element("figcaption", element("b", title), ...keys);
    this.element = element("figure", caption, element("div", this.canvas));
    this.element.classList.toggle("crowded", curves.length > 2);

    const values = curves.flatMap((curve) => curve.frames.map((frame) => curve.values[frame])).filter(Number.isFinite);
    const [low, high] = values.length ? [Math.min(...values), Math.max(...values)] : [0, 0];
    // Rounding errors in a constant must not fill the graph.
    const size = Math.max(-low, high);
    const pad = high - low > 1e-5 * size ? Math.max(0.06 * (high - low), 1e-4 * size) : 0.05 * size || 1;
    [this.low, this.high] = [low - pad, high + pad];

    listenForSeeking(this.canvas, (event) => {
      const width = this.canvas.clientWidth - GRAPH_INSET.left - GRAPH_INSET.right;
      onSeek(run.start + ((event.offsetX - GRAPH_INSET.left) / width) * (run.end - run.start));
    });
  }

  paint(frame) {
    const { run, low, high } = this;
    const { theme, start, end } = run;
    const pen = freshPen(this.canvas);
    const { left, top } = GRAPH_INSET;
    const width = this.canvas.clientWidth - left - GRAPH_INSET.right;
    const height = this.canvas.clientHeight - top - GRAPH_INSET.bottom;
    if (width <= 0 || height <= 0) return;
    const duration = end - start;
    const toX = (t) => left + ((t - start) / duration) * width;
    const toY = (value) => top + ((high - value) / (high - low)) * height;

    let step = roundStep((high - low) / Math.max(4, height / 28));
    if (ticks(low, high, step).length < 2) step = roundStep(step / 3); // one number gives no scale
    Object.assign(pen, { fillStyle: theme.CAPTION, textAlign: "right" });
    for (const value of ticks(low, high, step)) {
      const y = Math.round(toY(value)) + 0.5;
      strokeLine(pen, [[left, y], [left + width, y]], value ? theme.GRID : theme.RULE, 1);
      pen.fillText(format(value, step), left - 6, y + 4, left - 6);
    }
    const interval = roundStep((duration * 50) / width);
    for (const t of ticks(start, end, interval)) {
      pen.textAlign = toX(t) > left + width - 12 ? "right" : "center";
      pen.fillText(`${format(t, interval)} s`, toX(t), top + height + 14);
    }

    const pointAt = (values, at) => [toX(timeOf(run, at)), toY(values[at])];
    for (const { color, values, frames, wrap } of this.curves) {
      const points = frames.flatMap((at, i) => {
        const point = pointAt(values, at);
        return leaps(values[frames[i - 1]], values[at], wrap) ? [[NaN, NaN], point] : [point];
      });
      strokeLine(pen, points, color, 1.6);
    }
    const cursor = toX(timeOf(run, frame));
    strokeLine(pen, [[cursor, top], [cursor, top + height]], theme.INK, 1);
    const resolution = (high - low) / (this.curves.length > 2 ? 1000 : 500); // parts should add up
    this.curves.forEach(({ color, values }, index) => {
      this.readings[index].textContent = format(values[frame], resolution);
      paintDisc(pen, pointAt(values, frame), 3.6, color, theme.PAPER, 1.5);
    });
  }
}

/** Of travel, spin and height, for a body that the page holds only the states of. */
function energiesInCrowd({ mass, inertia, weight }, x, y, vx, vy, spin) {
  return [
    vx.map((_, frame) => (mass * (vx[frame] ** 2 + vy[frame] ** 2)) / 2),
    spin.map((rate) => (inertia * rate ** 2) / 2),
    weight ? x.map((_, frame) => -weight[0] * x[frame] - weight[1] * y[frame]) : [],
  ];
}

/** Fills `panel` with the graphs of `body`, if there is one, of the world's energy, and of any forces. */
function buildGraphs(panel, run, body, onSeek) {
  const { theme } = run;
  const [red, blue, amber, green, violet, pink, cyan] = theme.ACCENTS;
  const graphs = [];
  const titled = (title) => (run.inMetres ? title : title.split(" (")[0]);
  const add = (title, ...curves) => graphs.push(new Graph(titled(title), run, curves, onSeek));
  const curve = (name, color, values, wrap) => ({ name, color, values, wrap });

  let heading = element("h2", "The whole world");
  if (body) {
    const names = ["x", "y", "vx", "vy", "angular_velocity"];
    const [x, y, vx, vy, spin] = names.map((name) => run.states[name].row(body.track));
    const note = body.mass === null ? body.kind : `${Number(body.mass.toPrecision(4))} kg`;
    heading = element("h2", swatch(body.look.color), body.label, element("small", note));
    add("Position (m)", curve("x", blue, x, body.wraps && run.wrap), curve("y", red, y));
    add("Velocity (m/s)", curve("vx", blue, vx), curve("vy", red, vy));
    const [ax, ay, ...joules] = body.own === null ? [] : [0, 1, 2, 3, 4].map((i) => run.own.row(5 * body.own + i));
    if (ax?.some(Number.isFinite)) add("Acceleration (m/s²)", curve("ax", blue, ax), curve("ay", red, ay));
    if (body.mass !== null) {
      const [travel, turning, height] = joules.length ? joules : energiesInCrowd(body, x, y, vx, vy, spin);
      const others = [curve("½Iω²", pink, turning), curve("height", green, height)];
      const parts = [curve("½mv²", cyan, travel), ...others.filter(({ values }) => values.some(Boolean))];
      const sum = travel.map((_, frame) => parts.reduce((total, { values }) => total + values[frame], 0));
      add("Its energy (J)", ...parts, ...(parts.length > 1 ? [curve("sum", amber, sum)] : []));
    }
  }
  const [kinetic, potential, spring, total] = [0, 1, 2, 3].map((track) => run.energies.row(track));
  add(
    "World's energy (J)",
    curve("kinetic", amber, kinetic),
    curve("potential", green, potential),
    ...(spring.some(Boolean) ? [curve("spring", violet, spring)] : []),
    curve("total", theme.INK, total),
  );
  run.loads.forEach(({ names, tracks }, index) => {
    const curves = names.map((name, track) => curve(name, theme.ACCENTS[track % theme.FEW], tracks.row(track)));
    if (curves.length) add(["Forces (N)", "Torques (N·m)"][index], ...curves);
  });
  panel.replaceChildren(heading, ...graphs.map((graph) => graph.element));
  return graphs;
}
