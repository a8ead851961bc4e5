/** A point or a direction, in metres with Y up. The library never changes one, and keeps none of the game's. */
export interface Vector {
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

export const ZERO: Vector = Object.freeze({ x: 0, y: 0, z: 0 });

export const add = (a: Vector, b: Vector): Vector => ({ x: a.x + b.x, y: a.y + b.y, z: a.z + b.z });

export const subtract = (a: Vector, b: Vector): Vector => ({ x: a.x - b.x, y: a.y - b.y, z: a.z - b.z });

export const scale = (a: Vector, factor: number): Vector => ({ x: a.x * factor, y: a.y * factor, z: a.z * factor });

export const dot = (a: Vector, b: Vector): number => a.x * b.x + a.y * b.y + a.z * b.z;

export const cross = (a: Vector, b: Vector): Vector => ({
  x: a.y * b.z - a.z * b.y,
  y: a.z * b.x - a.x * b.z,
  z: a.x * b.y - a.y * b.x,
});

export const length = (a: Vector): number => Math.sqrt(dot(a, a));

export const distance = (a: Vector, b: Vector): number => length(subtract(a, b));

/** As seen from above. */
export const flat = (a: Vector): Vector => ({ x: a.x, y: 0, z: a.z });

export const flatDistance = (a: Vector, b: Vector): number => Math.sqrt((a.x - b.x) ** 2 + (a.z - b.z) ** 2);

export const equals = (a: Vector, b: Vector): boolean => a.x === b.x && a.y === b.y && a.z === b.z;

export const isZero = (a: Vector): boolean => equals(a, ZERO);

/** Of length 1, or zero if it has no direction. */
export const unit = (a: Vector): Vector => (length(a) > 0 ? scale(a, 1 / length(a)) : ZERO);

/** Shortened to a length, if it is longer. */
export const limited = (a: Vector, most: number): Vector => (length(a) > most ? scale(a, most / length(a)) : a);

export const lerp = (from: Vector, to: Vector, share: number): Vector => add(from, scale(subtract(to, from), share));

/** The point of a segment that is nearest to another point. */
export function nearestOnSegment(from: Vector, to: Vector, point: Vector): Vector {
  const edge = subtract(to, from);
  const share = dot(subtract(point, from), edge) / Math.max(dot(edge, edge), 1e-12);
  return lerp(from, to, Math.min(Math.max(share, 0), 1));
}
