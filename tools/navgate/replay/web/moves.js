// One agent's moves, and where each has it at a time.
import {between, clamp, distance} from "./geometry.js";
import {Records, countUpTo} from "./tracks.js";
/** @import {Point} from "./data" */

/**
 * @typedef {object} Move
 * @property {number} since When it became the agent's move.
 * @property {number} until When the next did.
 * @property {number} start
 * @property {number} duration
 * @property {number} strategy
 * @property {number} corrections
 * @property {number} frame
 * @property {Point[]} corners
 * @property {number[]} alongs For each corner, how far along the move it is.
 * @property {boolean[]} inAir For each corner, whether the way to it is off the ground.
 */

// JUMP, TELEPORT and FLY.
const FLIGHTS = [7, 8, 11];

export class Moves {
  #records;
  /** @type {Move | null} */
  #latest = null;

  /** @param {string} base64 */
  constructor(base64) {
    this.#records = new Records(base64);
  }

  /** @param {number} index @returns {Move} */
  #unpack(index) {
    const numbers = this.#records.numbers(index);
    const [lead, duration, style, frame] = numbers;
    const strategy = style & 15;
    const [corners, alongs, inAir] = /** @type {[Point[], number[], boolean[]]} */ ([[], [], []]);
    for (let i = 4, last = [0, 0, 0]; i < numbers.length; i += 3) {
      const corner =
        [last[0] + numbers[i], last[1] + Math.floor(numbers[i + 1] / 2), last[2] + numbers[i + 2]];
      alongs.push(corners.length ? alongs[alongs.length - 1] + distance(last, corner) : 0);
      inAir.push(numbers[i + 1] % 2 !== 0 || FLIGHTS.includes(strategy));
      corners.push(last = corner);
    }
    const since = this.#records.times[index];
    const until = this.#records.times[index + 1] ?? Infinity;
    return {since, until, start: since + lead, duration, strategy, corrections: style >> 4, frame,
      corners, alongs, inAir};
  }

  /** @param {number} time @returns {Move} The first, if it is before that. */
  at(time) {
    if (!this.#latest || time < this.#latest.since || time >= this.#latest.until) {
      this.#latest = this.#unpack(Math.max(countUpTo(this.#records.times, time) - 1, 0));
    }
    return this.#latest;
  }

  /** @param {number} from @param {number} to @returns {Move[]} */
  during(from, to) {
    const moves = [];
    const end = countUpTo(this.#records.times, to);
    for (let i = Math.max(countUpTo(this.#records.times, from) - 1, 0); i < end; i++) {
      moves.push(this.#unpack(i));
    }
    return moves;
  }
}

/** @param {Move} move */
export function lengthOf(move) {
  return move.alongs[move.alongs.length - 1];
}

/** @param {Move} move @param {number} time @returns {number} How far it has got. */
export function alongAt(move, time) {
  return lengthOf(move) * (move.duration ? clamp((time - move.start) / move.duration, 0, 1) : 1);
}

/**
 * @param {Move} move @param {number} along
 * @returns {{point: Point, passed: number}} The index of the last corner that it has passed. The
 *     height is that of a straight line between corners.
 */
export function pointAlong({corners, alongs}, along) {
  const passed = countUpTo(alongs, along) - 1;
  if (passed === corners.length - 1) return {point: corners[passed], passed};
  const share = (along - alongs[passed]) / (alongs[passed + 1] - alongs[passed]);
  return {point: between(corners[passed], corners[passed + 1], share), passed};
}
