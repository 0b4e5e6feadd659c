// Where bodies and grains are between the instants that the page holds.

function toWorld([u, v], [x, y, angle]) {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return [x + cos * u - sin * v, y + sin * u + cos * v];
}

/** From `a` to `b` in x, by the short way if the edges `wrap`. */
function along(a, b, share, wrap) {
  if (!wrap) return a + (b - a) * share;
  const width = wrap[1] - wrap[0];
  const x = a + (b - a - Math.round((b - a) / width) * width) * share;
  return x - Math.floor((x - wrap[0]) / width) * width;
}

/** Where something that straddles the boundary shows on the other side, or else NaN. */
function echo(x, reach, [left, right]) {
  if (Math.abs(x - left) < reach) return x + right - left;
  return Math.abs(x - right) < reach ? x - right + left : NaN;
}

const leaps = (a, b, wrap) => wrap && Math.abs(b - a) > (wrap[1] - wrap[0]) / 2;

const lastFrame = (run) => run.energies.length - 1;

/** With a fraction, between two frames. */
function frameAt(run, time) {
  const exact = ((time - run.start) / (run.end - run.start)) * lastFrame(run);
  return Math.abs(exact - Math.round(exact)) < 1e-6 ? Math.round(exact) : exact;
}

function timeOf(run, frame) {
  return frame === lastFrame(run) ? run.end : run.start + (frame / lastFrame(run)) * (run.end - run.start);
}

/** What is gone by the next frame stays where it was until then. */
function between(tracks, track, frame, wrap) {
  const [a, b] = [tracks.at(track, Math.floor(frame)), tracks.at(track, Math.ceil(frame))];
  return Number.isNaN(b) ? a : along(a, b, frame % 1, leaps(a, b, wrap) && wrap);
}

function attractorsAt(run, time) {
  const frame = frameAt(run, time);
  return Array.from(run.attractors[0].low, (_, track) => run.attractors.map((axis) => between(axis, track, frame)));
}

/** [x, y, angle] for each body, which is NaN while it is not in the world. */
function posesAt(run, time) {
  const [frame, { x, y, angle }] = [frameAt(run, time), run.states];
  return run.bodies.map(
    ({ pose, track, wraps }) =>
      pose ?? [between(x, track, frame, wraps && run.wrap), between(y, track, frame), between(angle, track, frame)],
  );
}

/** A sand's grains, grouped by tone, each with where its positions start. */
function grainsByTone(sand) {
  const groups = sand.tones.map(() => []);
  for (let grain = 0, offset = 0; grain < sand.lives.length; grain++) {
    const [born, life, tone] = [0, 1, 2].map((field) => Math.round(sand.lives.at(field, grain)));
    groups[tone].push({ born, life, offset, radius: sand.radius.at(0, grain) });
    offset += life;
  }
  return groups;
}

function forEachGrain(sand, grains, [frame, share], wrap, visit) {
  const { position } = sand;
  for (const { born, life, offset, radius } of grains) {
    const age = frame - born;
    if (age < 0 || age >= life) continue;
    const now = offset + age;
    const next = age + 1 < life ? now + 1 : now;
    const x = along(position.at(0, now), position.at(0, next), share, wrap);
    const y = along(position.at(1, now), position.at(1, next), share);
    visit(x, y, radius);
    if (wrap) visit(echo(x, radius, wrap), y, radius);
  }
}
