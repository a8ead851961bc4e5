import { sameItems } from '../arrays.js';
import { clamp, endOf, startOf } from '../geometry/units.js';
import { add, flat, length, scale, subtract, unit, type Vector, ZERO } from '../geometry/vector.js';
import { type Move, SyncKind } from '../navgate/v1/move_pb.js';
import type { Ground } from './ground.js';
import type { Route } from './route.js';

// A move that leaves the last slice by more is a new route, or a new speed.
const WIDEST_GAP = 0.25;
const CLOSING_TIME = 0.5;

export interface Slice {
  readonly move: Move;
  readonly route: Route;
}

function gapAt(time: number, last: Slice, next: Slice, ground?: Ground, tolerance = 0): Vector {
  const pointOn = ({ move, route }: Slice): Vector =>
    route.place(route.progressOf(move, time - startOf(move)), ground, tolerance).point;
  return subtract(pointOn(last), pointOn(next));
}

/** Whether `next` only tells more of the route that `last` began. */
export function fits(last: Slice, next: Slice): boolean {
  const [a, b] = [last.move, next.move];
  const isSameOrder = b.epoch === a.epoch && b.strategy === a.strategy && b.part === a.part;
  if (!a.continues || b.sequence !== 0 || b.sync !== SyncKind.UPDATE || !isSameOrder || !sameItems(a.extra, b.extra)) {
    return false;
  }
  const overlap = [startOf(b), endOf(a)];
  return startOf(b) > endOf(a) || overlap.every((time) => length(flat(gapAt(time, last, next))) <= WIDEST_GAP);
}

/**
 * Joins the slices of a route. Two slices overlap, and differ there by rounding and by how each cuts across a hill.
 * That gap is closed slowly, so that it shows neither in position nor in velocity. Server seconds.
 */
export class Seam {
  private gap = ZERO;
  private openedAt = 0;
  private entryVelocity = ZERO;
  private entryTime = 0;

  /** Changes over at a time that both cover. */
  open(time: number, last: Slice, next: Slice, ground: Ground | undefined, tolerance: number): void {
    this.gap = add(this.offsetAt(time), gapAt(time, last, next, ground, tolerance));
    this.openedAt = time;
    this.entryVelocity = scale(unit(next.route.directionOf(0, ZERO)), next.move.speed / 1000);
    this.entryTime = startOf(next.move);
  }

  close(): void {
    this.gap = this.entryVelocity = ZERO;
  }

  /** What to add to the position on the newest slice. A clock that is behind may not have reached its start. */
  offsetAt(time: number): Vector {
    const left = clamp(1 - (time - this.openedAt) / CLOSING_TIME, 0, 1);
    return add(scale(this.gap, left), scale(this.entryVelocity, Math.min(0, time - this.entryTime)));
  }
}
