// Values that change over time, as timeline.c writes them.
/** @import {Tracks} from "./data" */

/** @param {number[]} rising @param {number} value @returns {number} How many are not above it. */
export function countUpTo(rising, value) {
  let low = 0;
  for (let high = rising.length; low < high;) {
    const middle = (low + high) >> 1;
    if (rising[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @template T */
export class Track {
  /** @param {(number | T | null)[]} entries */
  constructor(entries = []) {
    this.times = /** @type {number[]} */ (entries.filter((_, i) => i % 2 === 0));
    this.values = /** @type {(T | null)[]} */ (entries.filter((_, i) => i % 2 === 1));
  }

  /** @param {number} time @returns {T | null} */
  at(time) {
    return this.values[countUpTo(this.times, time) - 1] ?? null;
  }
}

/** @template T @param {Tracks<T>} tracks @returns {Map<number, Track<T>>} In rising order of id. */
export function readTracks(tracks) {
  return new Map(Object.entries(tracks).map(([id, entries]) => [Number(id), new Track(entries)]));
}

/** Lists of whole numbers, each with a time. They stay packed until they are asked for. */
export class Records {
  /** @type {number[]} */
  times = [];
  /** @type {number[]} */
  #offsets = [];
  #bytes;
  #cursor = 0;

  /** @param {string} base64 */
  constructor(base64 = "") {
    this.#bytes = atob(base64);
    for (let time = 0; this.#cursor < this.#bytes.length;) {
      time += this.#readNumber();
      this.times.push(time);
      this.#offsets.push(this.#cursor);
      const size = this.#readNumber();
      this.#cursor += size;
    }
  }

  // Shifts would cut it to 32 bits.
  #readNumber() {
    let bits = 0;
    for (let weight = 1, byte = 128; byte >= 128; weight *= 128) {
      byte = this.#bytes.charCodeAt(this.#cursor++);
      bits += (byte & 127) * weight;
    }
    return bits % 2 ? -(bits + 1) / 2 : bits / 2;
  }

  /** @param {number} index @returns {number[]} */
  numbers(index) {
    this.#cursor = this.#offsets[index];
    const size = this.#readNumber();
    const numbers = [];
    for (const end = this.#cursor + size; this.#cursor < end;) numbers.push(this.#readNumber());
    return numbers;
  }
}
