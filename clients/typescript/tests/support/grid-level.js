// Stands in for an engine: a 48 m square of 2 m cells with pillars, two long walls and a 3 m ridge along X 24.
// Its routes run through cell centres, so like an engine's they are not the daemon's.
import { vector } from 'navgate';

const CELLS = 24;
const SIZE = 2;

const cellOf = (coordinate) => Math.floor(coordinate / SIZE);
const centre = (cell) => at((cell % CELLS) * SIZE + 1, Math.floor(cell / CELLS) * SIZE + 1);

export const height = (x) => Math.max(0, 3 - (Math.abs(x - 24) * 3) / 8);
export const at = (x, z) => ({ x, y: height(x), z });

function isOpen(x, z) {
  const isPillar = (x % 6 === 3 || x % 6 === 4) && (z % 6 === 3 || z % 6 === 4);
  const isWall = (z === 12 && x >= 2 && x <= 10) || (x === 18 && z >= 13 && z <= 21);
  return x >= 0 && x < CELLS && z >= 0 && z < CELLS && !isPillar && !isWall;
}

/** A point on a wall's edge belongs to the open cell beside it. -1 inside a wall. */
function openCellAt(point) {
  for (let corner = 0; corner < 4; corner++) {
    const x = cellOf(point.x + (corner % 2 ? 0.002 : -0.002));
    const z = cellOf(point.z + (corner < 2 ? 0.002 : -0.002));
    if (isOpen(x, z)) return z * CELLS + x;
  }
  return -1;
}

function isClear(from, to) {
  const steps = 1 + Math.floor(vector.distance(from, to) / 0.1);
  for (let step = 1; step < steps; step++) if (openCellAt(vector.lerp(from, to, step / steps)) < 0) return false;
  return true;
}

/** For each cell, the next on the way to the target. */
function flood(target) {
  const towards = new Map([[target, target]]);
  for (const cell of towards.keys()) {
    for (let side = 1; side < 9; side += 2) {
      const x = (cell % CELLS) + (side % 3) - 1;
      const z = Math.floor(cell / CELLS) + Math.floor(side / 3) - 1;
      if (isOpen(x, z) && !towards.has(z * CELLS + x)) towards.set(z * CELLS + x, cell);
    }
  }
  return towards;
}

/** Nearest in 3D, which on a slope is not straight below. */
function sample(position) {
  let best;
  for (let side = 0; side < 9; side++) {
    const x = cellOf(position.x) + (side % 3) - 1;
    const z = cellOf(position.z) + Math.floor(side / 3) - 1;
    if (!isOpen(x, z)) continue;
    const nearZ = Math.min(Math.max(position.z, z * SIZE), (z + 1) * SIZE);
    const point = vector.nearestOnSegment(at(x * SIZE, nearZ), at((x + 1) * SIZE, nearZ), position);
    if (vector.distance(point, position) <= (best ? vector.distance(best, position) : 1)) best = point;
  }
  return best;
}

function findRoute(from, to) {
  const [source, target] = [sample(from), sample(to)];
  if (!source || !target) return undefined;
  const corners = [source];
  const towards = flood(openCellAt(target));
  for (let cell = openCellAt(source); !isClear(corners.at(-1), target); corners.push(centre(cell))) {
    while (towards.get(cell) !== cell && isClear(corners.at(-1), centre(towards.get(cell)))) cell = towards.get(cell);
  }
  return [...corners, target];
}

export const gridMesh = { sample, findRoute };
export const gridGround = { sample };

/** An engine that knows of nothing in the way. */
export const openField = { sample: vector.flat, findRoute: (source, target) => [source, target] };

export function randomPoint(random) {
  for (;;) {
    const point = at(random() * CELLS * SIZE, random() * CELLS * SIZE);
    if (isOpen(cellOf(point.x), cellOf(point.z))) return point;
  }
}

export function gridObj() {
  let text = '';
  for (let cell = 0; cell < CELLS * CELLS; cell++) {
    const { x, z } = centre(cell);
    if (!isOpen(cellOf(x), cellOf(z))) continue;
    const corners = [at(x - 1, z - 1), at(x - 1, z + 1), at(x + 1, z + 1), at(x + 1, z - 1)];
    text += `${corners.map((corner) => `v ${corner.x} ${corner.y} ${corner.z}\n`).join('')}f -4 -3 -2 -1\n`;
  }
  return text;
}
