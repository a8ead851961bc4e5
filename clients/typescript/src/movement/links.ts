import type { Pose } from '../geometry/pose.js';
import { equals, type Vector, ZERO } from '../geometry/vector.js';
import type { Route } from './route.js';

const SAME_LINK_TOLERANCE = 0.05;

/** Tells when an agent enters and leaves the links of its routes, once for each. Points are in the agent's frame. */
export class LinkWatch {
  isOnLink = false;
  private nextSegment: number | undefined;
  private linkEnd = ZERO;

  constructor(
    private readonly entered: (from: Vector, to: Vector) => void,
    private readonly left: () => void,
  ) {}

  /** Makes `report` start from the beginning of a new route, or from where it finds the agent. */
  restart(fromBeginning: boolean): void {
    this.nextSegment = fromBeginning ? 0 : undefined;
  }

  /** Reports up to a segment, also for a link that was crossed within one frame. */
  report(route: Route, reached: number): void {
    for (let segment = this.nextSegment ?? reached; segment <= reached; segment++) {
      this.nextSegment = segment + 1;
      if (this.isOnLink && !(route.isLink(segment) && equals(route.corner(segment + 1), this.linkEnd))) {
        this.isOnLink = false;
        this.left();
      }
      if (!this.isOnLink && route.isLink(segment)) {
        [this.isOnLink, this.linkEnd] = [true, route.corner(segment + 1)];
        this.entered(route.corner(segment), this.linkEnd);
      }
    }
  }

  /** A new slice may repeat the link that was last reported, and tell more of it. */
  carryOver(slice: Route, progress: number): void {
    const reached = slice.segmentAt(progress + (this.isOnLink ? SAME_LINK_TOLERANCE : 0));
    this.nextSegment = 0;
    for (let segment = 0; segment <= reached; segment++) {
      if (slice.isLink(segment) && slice.gapTo(segment, this.linkEnd) <= SAME_LINK_TOLERANCE) {
        [this.nextSegment, this.linkEnd] = [segment + 1, slice.corner(segment + 1)];
      }
    }
  }

  transform(change: Pose): void {
    this.linkEnd = change.apply(this.linkEnd);
  }
}
