// Points, boxes, and the poses of gliding parts.
/** @import {Glide, Point} from "./data" */

/**
 * @typedef {{min: Point, max: Point}} Box
 * @typedef {(point: Point) => Point} Carrier From a part's berth to where the part is.
 */

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/** @param {Point} a @param {Point} b */
export function distance(a, b) {
  return Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2);
}

/** @param {Point} a @param {Point} b @param {number} share @returns {Point} */
export function between(a, b, share) {
  return [a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share, a[2] + (b[2] - a[2]) * share];
}

/** @param {Point} point @param {number} rise @returns {Point} */
export function raised([x, y, z], rise) {
  return [x, y + rise, z];
}

/** @param {Iterable<Point>} points @returns {Box} */
export function boxAround(points) {
  const min = [Infinity, Infinity, Infinity];
  const max = [-Infinity, -Infinity, -Infinity];
  for (const point of points) {
    for (let axis = 0; axis < 3; axis++) {
      min[axis] = Math.min(min[axis], point[axis]);
      max[axis] = Math.max(max[axis], point[axis]);
    }
  }
  return {min, max};
}

/** @param {Point} point @param {number[]} rotation @returns {Point} */
function turned([x, y, z], [a, b, c, w]) {
  const [i, j, k] = [2 * (b * z - c * y), 2 * (c * x - a * z), 2 * (a * y - b * x)];
  return [x + w * i + b * k - c * j, y + w * j + c * i - a * k, z + w * k + a * j - b * i];
}

/** @param {Glide} glide @param {number} time @returns {Carrier} */
export function carrierOf({start, duration, berth, from, to}, time) {
  const share = duration ? clamp((time - start) / duration, 0, 1) : 1;
  const angle = Math.acos(Math.min([3, 4, 5, 6].reduce((sum, i) => sum + from[i] * to[i], 0), 1));
  /** @param {number} part @param {number} i */
  const weight = (part, i) =>
    i < 3 || angle < 1e-6 ? part : Math.sin(part * angle) / Math.sin(angle);
  const pose = from.map((value, i) => value * weight(1 - share, i) + to[i] * weight(share, i));
  const back = [-berth[3], -berth[4], -berth[5], berth[6]];
  return (point) =>
    turned(turned(point.map((value, axis) => value - berth[axis]), back), pose.slice(3))
      .map((value, axis) => value + pose[axis]);
}
