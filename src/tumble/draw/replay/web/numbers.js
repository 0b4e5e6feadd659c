// Small helpers for numbers, axes and canvases.

const TURN = 2 * Math.PI;
const LABEL_FONT = "11px system-ui, sans-serif";

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** `value`, with the digits that show a change of `resolution`. */
function format(value, resolution) {
  if (Number.isNaN(value)) return "–";
  const decimals = -Math.floor(Math.log10(resolution) + 1e-9);
  let text = value.toFixed(clamp(decimals, 0, 20));
  if (Math.abs(value) < 10 ** -decimals / 2) text = decimals > 6 ? "0" : text.replace("-", "");
  else if ((decimals > 6 && Math.abs(value) < 1e-3) || Math.abs(value) >= 1e6) {
    const digits = clamp(Math.floor(Math.log10(Math.abs(value))) + decimals, 0, 12);
    text = value.toExponential(digits).replace("e+", "e");
  }
  return text.replaceAll("-", "−");
}

/** The least of 1, 2 or 5 times a power of ten that is not below `least`. */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((digit) => digit * power >= least);
}

function ticks(low, high, step) {
  const first = Math.ceil(low / step);
  const length = clamp(Math.floor(high / step) - first + 1, 0, 200);
  return Array.from({ length }, (_, i) => (first + i) * step);
}

/** The last index of the rising `times` that is not after `time`, and the share to the next. */
function locate(times, time) {
  const slack = (times.at(-1) - times[0]) * 1e-8; // packing rounds the times
  let [low, high] = [0, times.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (times[middle] <= time + slack) low = middle;
    else high = middle;
  }
  return [low, Math.max(0, (time - times[low]) / (times[low + 1] - times[low])) || 0];
}

/** Clears a canvas, sized for the screen's density, and returns a pen that counts CSS pixels. */
function freshPen(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) =>
    Math.max(1, Math.round(size * devicePixelRatio)),
  );
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, canvas.clientWidth, canvas.clientHeight);
  return Object.assign(pen, { lineJoin: "round", lineCap: "round", font: LABEL_FONT });
}

/** A line through `points`, in which a NaN leaves a gap. */
function strokeLine(pen, points, color, width) {
  pen.beginPath();
  let isDown = false;
  for (const [x, y] of points) {
    const isHere = !Number.isNaN(x + y);
    if (isHere) pen[isDown ? "lineTo" : "moveTo"](x, y);
    isDown = isHere;
  }
  Object.assign(pen, { strokeStyle: color, lineWidth: width }).stroke();
}

function paintDisc(pen, [x, y], radius, fill, stroke, width) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, TURN);
  Object.assign(pen, { fillStyle: fill }).fill();
  if (stroke) Object.assign(pen, { strokeStyle: stroke, lineWidth: width }).stroke();
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children); // strings stay text
  return made;
}

function swatch(color) {
  const dot = element("i");
  dot.style.background = color;
  return dot;
}
