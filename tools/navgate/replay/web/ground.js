// A navmesh's polygons and floors, and which of them lie under a point.
import {boxAround, clamp} from "./geometry.js";
/** @import {GroundData, Point} from "./data" */

/**
 * @typedef {object} Polygon Convex, and turning left.
 * @property {number} region
 * @property {number} floor From 0. Ground that lies over a floor is on a higher one.
 * @property {Point} centre
 * @property {Point[]} corners At the centre's height.
 * @property {boolean[]} walls For each corner, whether one starts there.
 * @property {Point[]} triangles Three corners for each. They give its heights, unless it is level.
 *
 * @typedef {{height: number, floor: number}} Layer The ground at one XZ, on one floor.
 */

const GRID_SIDE_LIMIT = 256;
// Routes run along walls, and their corners are rounded.
const EDGE_TOLERANCE = 5;

/** @param {number[]} numbers @returns {Polygon} */
function readPolygon(numbers) {
  const [region, floor, height, count] = numbers;
  const [corners, walls, triangles] = /** @type {[Point[], boolean[], Point[]]} */ ([[], [], []]);
  for (let i = 4; i < numbers.length; i += 3) {
    if (corners.length < count) {
      corners.push([numbers[i], height, numbers[i + 1]]);
      walls.push(numbers[i + 2] === 1);
    } else {
      triangles.push((triangles.at(-1) ?? [0, 0, 0]).map((last, k) => last + 10 * numbers[i + k]));
    }
  }
  const [x, z] = [0, 2].map((axis) => corners.reduce((sum, corner) => sum + corner[axis], 0));
  return {region, floor, centre: [x / count, height, z / count], corners, walls, triangles};
}

/** @param {Point} a @param {Point} b @param {number} x @param {number} z Twice their area. */
function leftTurn(a, b, x, z) {
  return (b[0] - a[0]) * (z - a[2]) - (b[2] - a[2]) * (x - a[0]);
}

/** @param {Polygon} polygon */
function areaOf({corners, centre}) {
  return corners.reduce((sum, corner, i) =>
    sum + leftTurn(corner, corners[(i + 1) % corners.length], centre[0], centre[2]) / 2, 0);
}

/** @param {Polygon} polygon @param {number} x @param {number} z */
function holds({corners}, x, z) {
  return corners.every((a, i) => {
    const b = corners[(i + 1) % corners.length];
    const length = Math.abs(b[0] - a[0]) + Math.abs(b[2] - a[2]);
    return leftTurn(a, b, x, z) >= -EDGE_TOLERANCE * length;
  });
}

/** @param {Polygon} polygon @param {number} x @param {number} z On the nearest triangle. */
function heightIn({triangles, centre}, x, z) {
  let [height, bestDepth] = [centre[1], -Infinity];
  for (let i = 0; i < triangles.length && bestDepth < 0; i += 3) {
    const [a, b, c] = triangles.slice(i, i + 3);
    const area = leftTurn(a, b, c[0], c[2]);
    const shares = [leftTurn(b, c, x, z) / area, leftTurn(c, a, x, z) / area,
      leftTurn(a, b, x, z) / area];
    if (!area || Math.min(...shares) <= bestDepth) continue;
    bestDepth = Math.min(...shares);
    height = clamp(a[1] * shares[0] + b[1] * shares[1] + c[1] * shares[2],
      Math.min(a[1], b[1], c[1]), Math.max(a[1], b[1], c[1]));
  }
  return height;
}

/**
 * @param {Polygon[]} polygons @param {number[]} shares
 * @returns {number[]} The heights that those shares of their area lie below.
 */
function heightsOfShares(polygons, shares) {
  const rising = polygons.slice().sort((a, b) => a.centre[1] - b.centre[1]);
  const area = rising.reduce((sum, polygon) => sum + areaOf(polygon), 0);
  return shares.map((share) => {
    let rest = area * share;
    return rising.find((polygon) => (rest -= areaOf(polygon)) <= 0)?.centre[1] ?? 0;
  });
}

export class Ground {
  /** @type {Polygon[][] | null} */
  #cells = null;
  #side;

  /** @param {GroundData} data */
  constructor(data) {
    this.polygons = data.polygons.map(readPolygon);
    this.links = data.links;
    this.box = boxAround(this.polygons.flatMap((polygon) => polygon.corners));
    /** @type {Polygon[][]} */
    const byFloor = [];
    for (const polygon of this.polygons) (byFloor[polygon.floor] ??= []).push(polygon);
    /** The height of each. */
    this.floors = byFloor.map((polygons) => heightsOfShares(polygons, [0.5])[0]);
    /** The lowest and the highest, leaving out stray scraps. */
    this.heights = heightsOfShares(this.polygons, [0.01, 0.99]);
    this.isLevel = this.box.min[1] === this.box.max[1] &&
      this.polygons.every(({triangles}) => !triangles.length);
    this.#side = clamp(Math.ceil(Math.sqrt(this.polygons.length)), 1, GRID_SIDE_LIMIT);
  }

  /** @param {number} value @param {number} axis */
  #cellOf(value, axis) {
    const share = (value - this.box.min[axis]) / (this.box.max[axis] - this.box.min[axis]);
    return clamp(Math.floor(share * this.#side) || 0, 0, this.#side - 1);
  }

  #makeCells() {
    /** @type {Polygon[][]} */
    const cells = Array.from({length: this.#side ** 2}, () => []);
    for (const polygon of this.polygons) {
      const {min, max} = boxAround(polygon.corners);
      const [west, east] = [this.#cellOf(min[0] - 1, 0), this.#cellOf(max[0] + 1, 0)];
      const [south, north] = [this.#cellOf(min[2] - 1, 2), this.#cellOf(max[2] + 1, 2)];
      for (let row = south; row <= north; row++) {
        for (let cell = west; cell <= east; cell++) cells[row * this.#side + cell].push(polygon);
      }
    }
    return cells;
  }

  /**
   * @param {number} x @param {number} z @param {Set<number>} absentRegions
   * @returns {Layer[]} One may come twice, on the edge between two polygons.
   */
  layersAt(x, z, absentRegions) {
    this.#cells ??= this.#makeCells();
    const layers = [];
    for (const polygon of this.#cells[this.#cellOf(z, 2) * this.#side + this.#cellOf(x, 0)]) {
      if (holds(polygon, x, z) && !absentRegions.has(polygon.region)) {
        layers.push({height: heightIn(polygon, x, z), floor: polygon.floor});
      }
    }
    return layers;
  }
}
