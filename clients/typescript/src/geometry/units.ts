import type { Move } from '../navgate/v1/move_pb.js';
import { flat, length, unit, type Vector, ZERO } from './vector.js';

/** No coordinate may be farther than this from zero, in metres. */
export const MAX_COORDINATE = 1e6;

export const clamp = (value: number, least: number, most: number): number => Math.min(Math.max(value, least), most);

// Adding 0 turns -0 into 0.
export const millimetres = (metres: number): number => Math.round(metres * 1000) + 0;

/** From the wire's whole millimetres. An unset point is the origin. */
export function toMetres(point: Vector | undefined): Vector {
  return point ? { x: point.x / 1000, y: point.y / 1000, z: point.z / 1000 } : ZERO;
}

/** To the wire's whole millimetres. Throws a RangeError for a coordinate that is not a number or is out of range. */
export function toWire(point: Vector): Vector {
  const { x, y, z } = checked(point, 'A point');
  return { x: millimetres(x), y: millimetres(y), z: millimetres(z) };
}

/** A copy, since engines' vectors are changed in place. */
export function checked({ x, y, z }: Vector, name: string): Vector {
  if ([x, y, z].every((value) => Number.isFinite(value) && Math.abs(value) <= MAX_COORDINATE)) return { x, y, z };
  throw new RangeError(`${name} must have x, y and z in metres, within 1,000 km of zero, not ${x}, ${y}, ${z}.`);
}

/** A level unit vector, or `otherwise` if there is no level direction. */
export function heading(direction: Vector, otherwise: Vector): Vector {
  return length(flat(direction)) > 1e-4 ? unit(flat(direction)) : otherwise;
}

/** In seconds on the server's clock. */
export const startOf = (move: Move): number => Number(move.startTime) / 1000;

export const endOf = (move: Move): number => (Number(move.startTime) + move.duration) / 1000;
