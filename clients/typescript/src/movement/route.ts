import { item } from '../arrays.js';
import type { Pose } from '../geometry/pose.js';
import { clamp, toMetres } from '../geometry/units.js';
import {
  add,
  distance,
  flat,
  flatDistance,
  lerp,
  nearestOnSegment,
  subtract,
  type Vector,
  ZERO,
} from '../geometry/vector.js';
import { type Move, Strategy } from '../navgate/v1/move_pb.js';
import { followFloor, type Ground } from './ground.js';

/** A place on a route. It remembers the floor, so the next place needs only a short look at the ground. */
export interface Footing {
  readonly point: Vector;
  readonly segment: number;
  /** False on a link, in the air, or where the game's ground disagrees with the route. */
  readonly isOnGround: boolean;
}

export const isFlight = (strategy: Strategy): boolean =>
  strategy === Strategy.JUMP || strategy === Strategy.FLY || strategy === Strategy.TELEPORT;

/** A polyline measured in 3D, as the server measures a move. Once laid, it does not change. */
export class Route {
  private readonly corners: { point: Vector; distance: number; isByLink: boolean }[];

  /** @param isAirborne The route does not follow the ground at all. */
  constructor(
    start: Vector,
    readonly isAirborne = false,
  ) {
    this.corners = [{ point: start, distance: 0, isByLink: false }];
  }

  /** Runs from `source` through the corners that the game's navmesh gave. */
  static through(source: Vector, corners: readonly Vector[]): Route {
    const route = new Route(source);
    for (const { x, y, z } of corners.slice(1)) route.add({ x, y, z });
    return route;
  }

  static ofMove(move: Move, toFrame: Pose): Route {
    let at = ZERO;
    const cornerAt = (index: number): Vector => {
      const [x = 0, y = 0, z = 0] = move.corners.slice(3 * index, 3 * index + 3);
      at = add(at, { x, y, z });
      return toFrame.apply(toMetres(at));
    };
    const links = new Set(move.linkSegments);
    const route = new Route(cornerAt(0), isFlight(move.strategy));
    for (let index = 1; 3 * index < move.corners.length; index++) route.add(cornerAt(index), links.has(index - 1));
    return route;
  }

  get count(): number {
    return this.corners.length;
  }

  get length(): number {
    return item(this.corners, -1).distance;
  }

  get end(): Vector {
    return this.corner(-1);
  }

  corner(index: number): Vector {
    return item(this.corners, index).point;
  }

  isLink(segment: number): boolean {
    return this.corners[segment + 1]?.isByLink ?? false;
  }

  /** The way that a segment runs, or `atEnd` past the last. */
  directionOf(segment: number, atEnd: Vector): Vector {
    return segment + 1 < this.count ? subtract(this.corner(segment + 1), this.corner(segment)) : atEnd;
  }

  add(point: Vector, isByLink = false): void {
    this.corners.push({ point, distance: this.length + distance(this.end, point), isByLink });
  }

  transformed(change: Pose): Route {
    const route = new Route(change.apply(this.corner(0)), this.isAirborne);
    for (const corner of this.corners.slice(1)) route.corners.push({ ...corner, point: change.apply(corner.point) });
    return route;
  }

  /** How far along a move is, the given seconds after it started. */
  progressOf(move: Move, elapsed: number): number {
    return move.duration === 0 ? this.length : clamp((elapsed * move.speed) / 1000, 0, this.length);
  }

  /** The last corner at or before a distance. At the end that is the last corner of all. */
  segmentAt(along: number): number {
    let [low, high] = [0, this.count - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.distanceTo(middle) <= along) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** The place at a distance along the route, on the ground if the game supplies it. */
  place(along: number, ground: Ground | undefined, tolerance: number, last?: Footing): Footing {
    const segment = this.segmentAt(along);
    const corner = this.corner(segment);
    if (segment + 1 === this.count) return { point: corner, segment, isOnGround: true };
    const straight = this.pointOn(segment, along);
    if (this.isAirborne || this.isLink(segment)) return { point: straight, segment, isOnGround: false };
    const from = last?.segment === segment ? last.point : corner;
    const point = ground ? followFloor(ground, from, straight, tolerance) : straight;
    return { point: point ?? straight, segment, isOnGround: !!point };
  }

  /** How far a point is from a segment. */
  gapTo(segment: number, point: Vector): number {
    return distance(point, nearestOnSegment(this.corner(segment), this.corner(segment + 1), point));
  }

  /** The distance, between two limits, at which the route passes nearest to a point in XZ, and how near that is. */
  project(point: Vector, least: number, most: number): { along: number; aside: number } {
    let best = { along: most, aside: least >= this.length ? flatDistance(point, this.end) : Infinity };
    for (let index = this.segmentAt(least); index + 1 < this.count && this.distanceTo(index) <= most; index++) {
      const [from, to] = [flat(this.corner(index)), flat(this.corner(index + 1))];
      const share = distance(from, nearestOnSegment(from, to, flat(point))) / Math.max(distance(from, to), 1e-6);
      const along = clamp(this.distanceTo(index) + share * this.spanOf(index), least, most);
      const aside = flatDistance(point, this.pointOn(index, along));
      if (aside < best.aside) best = { along, aside };
    }
    return best;
  }

  private distanceTo(corner: number): number {
    return item(this.corners, corner).distance;
  }

  private spanOf(segment: number): number {
    return Math.max(this.distanceTo(segment + 1) - this.distanceTo(segment), 1e-6);
  }

  private pointOn(segment: number, along: number): Vector {
    const share = (along - this.distanceTo(segment)) / this.spanOf(segment);
    return lerp(this.corner(segment), this.corner(segment + 1), share);
  }
}
