import { item } from '../arrays.js';
import { clamp, toMetres } from '../geometry/units.js';
import {
  cross,
  distance,
  flat,
  length,
  lerp,
  nearestOnSegment,
  subtract,
  type Vector,
  ZERO,
} from '../geometry/vector.js';
import type { Shape } from '../navgate/v1/move_pb.js';

const CURVE_ERROR = 0.02;
const LEAST_CIRCLE_SIDES = 8;
const MOST_CIRCLE_SIDES = 64;
// A game's route round a shape may cut its corners by this much.
const GRAZE = 0.05;

const gap = (from: Vector, to: Vector, point: Vector): number => distance(nearestOnSegment(from, to, point), point);

/** Whether two points are on opposite sides of a line, and neither grazes it. */
function straddles(from: Vector, to: Vector, a: Vector, b: Vector): boolean {
  const sideOf = (point: Vector): number => cross(subtract(to, from), subtract(point, from)).y;
  return sideOf(a) * sideOf(b) < 0 && Math.min(Math.abs(sideOf(a)), Math.abs(sideOf(b))) > GRAZE * distance(from, to);
}

function traceArc(radius: number, halfAngleDegrees: number): Vector[] {
  const exact = Math.PI / Math.acos(Math.max(0, 1 - CURVE_ERROR / radius));
  const sides = Math.ceil((clamp(exact, LEAST_CIRCLE_SIDES, MOST_CIRCLE_SIDES) * halfAngleDegrees) / 180);
  const arc = Array.from({ length: sides + 1 }, (_, corner) => {
    const angle = ((halfAngleDegrees * Math.PI) / 180) * ((2 * corner) / sides - 1);
    return { x: Math.sin(angle) * radius, y: 0, z: Math.cos(angle) * radius };
  });
  return halfAngleDegrees === 180 ? arc.slice(1) : [...arc, ZERO];
}

function trace({ radius, halfAngleDegrees, width, length: depth, points }: Shape): Vector[] {
  if (radius) return traceArc(radius / 1000, halfAngleDegrees > 0 ? Math.min(halfAngleDegrees, 180) : 180);
  const corner = (x: number, z: number): Vector => ({ x: (x * width) / 2000, y: 0, z: (z * depth) / 2000 });
  if (width) return [corner(-1, -1), corner(-1, 1), corner(1, 1), corner(1, -1)];
  return points.map((point) => flat(toMetres(point)));
}

/** A shape as a level polygon in its own frame. Metres. */
export class Outline {
  /** Empty for a kind of shape that is newer than this library. */
  readonly corners: readonly Vector[];
  /** From the origin to the farthest corner. */
  readonly reach: number;

  constructor(shape: Shape | undefined) {
    this.corners = shape ? trace(shape) : [];
    this.reach = this.corners.reduce((most, corner) => Math.max(most, length(corner)), 0);
  }

  /** Whether a level segment passes through a side, or has its middle well inside. */
  isCrossedBy(from: Vector, to: Vector): boolean {
    if (this.corners.length === 0 || gap(from, to, ZERO) > this.reach) return false;
    const cutsSide = this.corners.some((corner, index) => {
      const before = item(this.corners, index - 1);
      return straddles(from, to, before, corner) && straddles(before, corner, from, to);
    });
    // It may go from corner to corner, or past sides that are shorter than a graze.
    return cutsSide || this.isWellInside(nearestOnSegment(from, to, ZERO)) || this.isWellInside(lerp(from, to, 0.5));
  }

  private isWellInside(point: Vector): boolean {
    let isInside = false;
    for (const [index, b] of this.corners.entries()) {
      const a = item(this.corners, index - 1);
      if (gap(a, b, point) <= GRAZE) return false;
      const spans = a.z > point.z !== b.z > point.z;
      if (spans && point.x < a.x + ((point.z - a.z) / (b.z - a.z)) * (b.x - a.x)) isInside = !isInside;
    }
    return isInside;
  }
}
