// Puts text beside things on the map. A label that finds no free place is left out.
import {INKS} from "./palette.js";
/** @import {Pen} from "./pen.js" */

/** @typedef {{text: string, x: number, y: number, ink: string, gap: number}} Label */

const LABEL_CELL = 3;
const LABEL_HEIGHT = 14;
// In the order in which they are tried.
const LABEL_SIDES = [[1, -1], [-1, -1], [1, 1], [-1, 1], [0, -1], [0, 1], [1, 0], [-1, 0]];

export class Labels {
  /** @type {{label: Label, isVital: boolean}[]} */
  #wanted = [];
  #width;
  #height;
  #columns;
  /** For each cell: 0 if it is free, 1 under a marker, and 2 under text or a control. */
  #cells;

  /** @param {number} width @param {number} height */
  constructor(width, height) {
    this.#width = width;
    this.#height = height;
    this.#columns = Math.ceil(width / LABEL_CELL) + 1;
    this.#cells = new Uint8Array(this.#columns * (Math.ceil(height / LABEL_CELL) + 1));
  }

  /** @param {number[]} box Left, top, width, height. @returns {Uint8Array[]} Its cells, by row. */
  #rowsOf([left, top, width, height]) {
    const first = Math.floor(Math.max(left, 0) / LABEL_CELL);
    const end = Math.max(Math.ceil(Math.min(left + width, this.#width) / LABEL_CELL), first);
    const bottom = Math.min(top + height, this.#height) / LABEL_CELL;
    const rows = [];
    for (let row = Math.floor(Math.max(top, 0) / LABEL_CELL); row < bottom; row++) {
      rows.push(this.#cells.subarray(row * this.#columns + first, row * this.#columns + end));
    }
    return rows;
  }

  /** @param {number[]} box No label goes there. */
  reserve(box) {
    for (const row of this.#rowsOf(box)) row.fill(2);
  }

  /** @param {number} x @param {number} y @param {number} radius Only a vital label covers it. */
  avoid(x, y, radius) {
    for (const row of this.#rowsOf([x - radius, y - radius, 2 * radius, 2 * radius])) {
      for (let i = 0; i < row.length; i++) row[i] ||= 1;
    }
  }

  /** @param {Label} label @param {boolean} isVital Vital ones choose first. */
  add(label, isVital = false) {
    this.#wanted.push({label, isVital});
  }

  /** @param {Label} label @param {number} width @param {number} tolerated The most in a cell. */
  #findPlace({x, y, gap}, width, tolerated) {
    return LABEL_SIDES.map(([right, down]) => {
      const reach = right && down ? gap * 0.75 : gap;
      return [x + right * reach + (right - 1) * width / 2,
        y + down * reach + (down - 1) * LABEL_HEIGHT / 2, width, LABEL_HEIGHT];
    }).find((box) => box[0] >= 0 && box[1] >= 0 && box[0] + width <= this.#width &&
      box[1] + LABEL_HEIGHT <= this.#height &&
      this.#rowsOf(box).every((row) => row.every((cell) => cell <= tolerated)));
  }

  /** @param {Pen} pen */
  draw(pen) {
    Object.assign(pen, {textBaseline: "middle", strokeStyle: INKS.backdrop, lineWidth: 3});
    this.#wanted.sort((a, b) => Number(b.isVital) - Number(a.isVital));
    for (const {label, isVital} of this.#wanted) {
      pen.font = `${isVital ? "bold " : ""}12px system-ui, sans-serif`;
      const width = pen.measureText(label.text).width + 2;
      const box = this.#findPlace(label, width, 0) ?? (isVital && this.#findPlace(label, width, 1));
      if (!box) continue;
      this.reserve(box);
      pen.strokeText(label.text, box[0] + 1, box[1] + LABEL_HEIGHT / 2);
      pen.fillStyle = label.ink;
      pen.fillText(label.text, box[0] + 1, box[1] + LABEL_HEIGHT / 2);
    }
  }
}
