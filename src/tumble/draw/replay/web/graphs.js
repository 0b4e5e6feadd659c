// Graphs against time, with a cursor that follows the replay and can be dragged.

const GRAPH_INSET = { left: 46, right: 8, top: 8, bottom: 18 };

class Graph {
  /** Each of `curves` is { name, color, values }, and has a `wrap` if it leaps across the periodic boundary. */
  constructor(title, times, curves, theme, onSeek) {
    Object.assign(this, { times, curves, theme, canvas: element("canvas") });
    this.readings = curves.map(() => element("span"));
    const keys = curves.map(({ name, color }, i) => element("span", swatch(color), `${name} `, this.readings[i]));
    const caption = element("figcaption", element("b", title), ...keys);
    this.element = element("figure", caption, element("div", this.canvas));

    const values = curves.flatMap((curve) => curve.values).filter(Number.isFinite);
    const [low, high] = values.length ? [Math.min(...values), Math.max(...values)] : [0, 0];
    // Rounding errors in a constant must not fill the graph.
    const pad = Math.max(0.06 * (high - low), 1e-4 * Math.abs(high)) || 1;
    [this.low, this.high] = [low - pad, high + pad];

    const seek = (event) => {
      const width = this.canvas.clientWidth - GRAPH_INSET.left - GRAPH_INSET.right;
      onSeek(times[0] + ((event.offsetX - GRAPH_INSET.left) / width) * (times.at(-1) - times[0]));
    };
    this.canvas.onclick = seek;
    this.canvas.onpointermove = (event) => event.buttons === 1 && seek(event);
  }

  paint(time) {
    const { times, theme, low, high } = this;
    const pen = freshPen(this.canvas);
    const { left, top } = GRAPH_INSET;
    const width = this.canvas.clientWidth - left - GRAPH_INSET.right;
    const height = this.canvas.clientHeight - top - GRAPH_INSET.bottom;
    if (width <= 0 || height <= 0) return;
    const duration = times.at(-1) - times[0];
    const toX = (t) => left + ((t - times[0]) / duration) * width;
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
    for (const t of ticks(times[0], times.at(-1), interval)) {
      pen.textAlign = toX(t) > left + width - 12 ? "right" : "center";
      pen.fillText(`${format(t, interval)} s`, toX(t), top + height + 14);
    }

    for (const { color, values, wrap } of this.curves) {
      const points = values.flatMap((value, row) => {
        const point = [toX(times[row]), toY(value)];
        return leaps(values[row - 1], value, wrap) ? [[NaN, NaN], point] : [point];
      });
      strokeLine(pen, points, color, 1.6);
    }
    strokeLine(pen, [[toX(time), top], [toX(time), top + height]], theme.INK, 1);
    const [row, share] = locate(times, time);
    this.curves.forEach(({ color, values, wrap }, index) => {
      const [a, b] = [values[row], values[row + 1]];
      const value = Number.isFinite(b) ? along(a, b, share, leaps(a, b, wrap) && wrap) : a;
      this.readings[index].textContent = format(value, (high - low) / 500);
      paintDisc(pen, [toX(time), toY(value)], 3.6, color, theme.PAPER, 1.5);
    });
  }
}

/** Fills `panel` with the graphs of `body`, if there is one, and of the world's energy. */
function buildGraphs(panel, run, body, onSeek) {
  const { theme } = run;
  const [red, blue, amber, green] = theme.ACCENTS;
  const times = run.graphTimes.row(0);
  const graphs = [];
  const add = (title, ...curves) => graphs.push(new Graph(title, times, curves, theme, onSeek));
  const curve = (name, color, values, wrap) => ({ name, color, values, wrap });

  let heading = element("h2", "The whole world");
  if (body) {
    const [x, y, vx, vy] = ["x", "y", "vx", "vy"].map((name) => run.states[name].row(body.track));
    const note = body.mass === null ? body.kind : `${Number(body.mass.toPrecision(4))} kg`;
    heading = element("h2", swatch(body.look.color), body.label, element("small", note));
    add("Position (m)", curve("x", blue, x, body.wraps && run.wrap), curve("y", red, y));
    add("Velocity (m/s)", curve("vx", blue, vx), curve("vy", red, vy));
    if (body.mass !== null) {
      const energy = vx.map((_, row) => (body.mass * (vx[row] ** 2 + vy[row] ** 2)) / 2);
      add("Energy of travel (J)", curve("½mv²", amber, energy));
    }
  }
  const [kinetic, potential, spring, total] = [0, 1, 2, 3].map((track) => run.energies.row(track));
  add(
    "World's energy (J)",
    curve("kinetic", amber, kinetic),
    curve("potential", green, potential),
    ...(spring.some(Boolean) ? [curve("spring", theme.ACCENTS[4], spring)] : []),
    curve("total", theme.INK, total),
  );
  graphs.at(-1).element.classList.add("crowded");
  panel.replaceChildren(heading, ...graphs.map((graph) => graph.element));
  return graphs;
}
