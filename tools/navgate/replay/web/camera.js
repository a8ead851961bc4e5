// The part of the world that the map shows. X runs right and Z up. Pixels are CSS pixels.
import {clamp} from "./geometry.js";
/** @import {Point} from "./data" */
/** @import {Box} from "./geometry.js" */

const LEAST_SPAN = 200;
export const GREATEST_SPAN = 1e10;

export class Camera {
  x = 0;
  z = 0;
  /** Millimetres across the map's shorter side, so that a view suits any screen. */
  span = 1;
  /** It shows the whole map, whatever that and the window are. */
  isFitted = true;
  width = 1;
  height = 1;

  /** Pixels for a millimetre. */
  get scale() {
    return Math.min(this.width, this.height) / this.span;
  }

  /** @param {Point} point @returns {[number, number]} */
  toScreen(point) {
    return [this.width / 2 + (point[0] - this.x) * this.scale,
      this.height / 2 - (point[2] - this.z) * this.scale];
  }

  /** @param {number} x @param {number} y @returns {Point} */
  toWorld(x, y) {
    return [this.x + (x - this.width / 2) / this.scale, 0,
      this.z - (y - this.height / 2) / this.scale];
  }

  /** @param {Point} point @param {number} margin Pixels beyond the edge that count as well. */
  shows(point, margin) {
    return Math.abs(point[0] - this.x) * this.scale <= this.width / 2 + margin &&
      Math.abs(point[2] - this.z) * this.scale <= this.height / 2 + margin;
  }

  /** @param {number} x @param {number} z @param {number} span */
  lookAt(x, z, span = this.span) {
    Object.assign(this, {x, z, span: clamp(span, LEAST_SPAN, GREATEST_SPAN), isFitted: false});
  }

  /** @param {Box} box @param {number} share Of the map that it may fill. @param {number} least */
  frame({min, max}, share, least = 0) {
    const side = Math.min(this.width, this.height);
    const span = Math.max((max[0] - min[0]) / this.width, (max[2] - min[2]) / this.height) * side;
    this.lookAt((min[0] + max[0]) / 2, (min[2] + max[2]) / 2, Math.max(span / share, least));
  }

  /** @param {number} right @param {number} down How far the picture moves. */
  pan(right, down) {
    this.lookAt(this.x - right / this.scale, this.z + down / this.scale);
  }

  /** @param {number} factor @param {number} x @param {number} y The pixel that stays in place. */
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const anchor = this.toWorld(x, y);
    this.lookAt(this.x, this.z, this.span / factor);
    const [newX, newY] = this.toScreen(anchor);
    this.pan(x - newX, y - newY);
  }
}
