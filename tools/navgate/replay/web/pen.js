// Small things to draw, in CSS pixels unless they say otherwise.
/** @import {Camera} from "./camera.js" */
/** @import {Point} from "./data" */
/** @import {Carrier} from "./geometry.js" */

/** @typedef {CanvasRenderingContext2D} Pen */

/**
 * @param {HTMLCanvasElement} canvas @param {number} width @param {number} height
 * @param {number} density Its own pixels for one CSS pixel. @returns {Pen} On a clear canvas.
 */
export function freshPen(canvas, width, height, density) {
  const pen = /** @type {Pen} */ (canvas.getContext("2d"));
  const size = {width: Math.round(width * density) || 1, height: Math.round(height * density) || 1};
  if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
  pen.resetTransform();
  pen.clearRect(0, 0, canvas.width, canvas.height);
  pen.scale(density, density);
  pen.lineJoin = pen.lineCap = "round";
  return pen;
}

/**
 * Makes the pen take X and Z in millimetres, and draw lines one pixel wide.
 * @param {Pen} pen @param {Camera} camera @param {Carrier} [carry] @param {number} height
 */
export function penInWorld(pen, camera, carry = (point) => point, height = 0) {
  const [origin, x, z] = [[0, 0], [1, 0], [0, 1]].map(([i, k]) => carry([i, height, k]));
  const {scale} = camera;
  pen.transform((x[0] - origin[0]) * scale, (origin[2] - x[2]) * scale, (z[0] - origin[0]) * scale,
    (origin[2] - z[2]) * scale, ...camera.toScreen(origin));
  pen.lineWidth = 1 / scale;
}

/**
 * @param {Pen} pen @param {Camera} camera @param {Point[][]} lines
 * @param {{ink: string, width: number, alpha?: number, dashes?: number[]}} style
 */
export function strokeLines(pen, camera, lines, {ink, width, alpha = 1, dashes = []}) {
  pen.save();
  pen.beginPath();
  for (const line of lines) {
    pen.moveTo(...camera.toScreen(line[0]));
    for (const point of line.slice(1)) pen.lineTo(...camera.toScreen(point));
  }
  Object.assign(pen, {strokeStyle: ink, lineWidth: width, globalAlpha: alpha});
  pen.setLineDash(dashes);
  pen.stroke();
  pen.restore();
}

/** @param {Pen} pen @param {number} x @param {number} y @param {number} radius Begins a path. */
export function traceCircle(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

/** @param {Pen} pen @param {number} x @param {number} y @param {number} reach Begins a path. */
export function traceCross(pen, x, y, reach) {
  pen.beginPath();
  for (const slant of [reach, -reach]) {
    pen.moveTo(x - reach, y - slant);
    pen.lineTo(x + reach, y + slant);
  }
}

/** @param {Pen} pen @param {string} ink @param {number} width */
export function strokeWith(pen, ink, width) {
  pen.strokeStyle = ink;
  pen.lineWidth = width;
  pen.stroke();
}
