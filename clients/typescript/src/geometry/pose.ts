import { toMetres } from './units.js';
import { add, cross, distance, lerp, scale, subtract, type Vector, ZERO } from './vector.js';

/** A unit quaternion. */
export interface Rotation {
  readonly x: number;
  readonly y: number;
  readonly z: number;
  readonly w: number;
}

const UNTURNED: Rotation = Object.freeze({ x: 0, y: 0, z: 0, w: 1 });

const size = (q: Rotation): number => Math.hypot(q.x, q.y, q.z, q.w);

const mix = (a: Rotation, shareOfA: number, b: Rotation, shareOfB: number): Rotation => ({
  x: a.x * shareOfA + b.x * shareOfB,
  y: a.y * shareOfA + b.y * shareOfB,
  z: a.z * shareOfA + b.z * shareOfB,
  w: a.w * shareOfA + b.w * shareOfB,
});

const conjugate = (q: Rotation): Rotation => ({ x: -q.x, y: -q.y, z: -q.z, w: q.w });

/** Turns by `inner`, and then by `outer`. */
function compose(outer: Rotation, inner: Rotation): Rotation {
  const axis = add(add(scale(inner, outer.w), scale(outer, inner.w)), cross(outer, inner));
  return { ...axis, w: outer.w * inner.w - outer.x * inner.x - outer.y * inner.y - outer.z * inner.z };
}

function turned(direction: Vector, q: Rotation): Vector {
  const twice = scale(cross(q, direction), 2);
  return add(add(direction, scale(twice, q.w)), cross(q, twice));
}

export const isRotation = (q: Rotation): boolean => Math.abs(size(q) - 1) <= 0.01;

export const normalized = (q: Rotation): Rotation => mix(q, 1 / size(q), q, 0);

/** Takes points from one frame to another: a turn, and then a shift. Metres. */
export class Pose {
  static readonly IDENTITY = new Pose(ZERO, UNTURNED);

  constructor(
    readonly position: Vector,
    readonly rotation: Rotation,
  ) {}

  /** A rotation that is not one counts as none. */
  static fromWire(position: Vector | undefined, rotation: Rotation | undefined): Pose {
    return new Pose(toMetres(position), rotation && isRotation(rotation) ? normalized(rotation) : UNTURNED);
  }

  /** Evenly, and by the way round that the rotations' signs give. */
  static between(from: Pose, to: Pose, share: number): Pose {
    const [a, b] = [from.rotation, to.rotation];
    const angle = 2 * Math.atan2(size(mix(a, 1, b, -1)), size(mix(a, 1, b, 1)));
    const rotation =
      angle > 1e-3 && angle < 3
        ? mix(a, Math.sin((1 - share) * angle), b, Math.sin(share * angle))
        : mix(a, 1 - share, b, angle < 3 ? share : -share);
    return new Pose(lerp(from.position, to.position, share), normalized(rotation));
  }

  get inverse(): Pose {
    return new Pose(this.unturn(scale(this.position, -1)), conjugate(this.rotation));
  }

  apply(point: Vector): Vector {
    return this === Pose.IDENTITY ? point : add(this.turn(point), this.position);
  }

  undo(point: Vector): Vector {
    return this.unturn(subtract(point, this.position));
  }

  turn(direction: Vector): Vector {
    return this === Pose.IDENTITY ? direction : turned(direction, this.rotation);
  }

  unturn(direction: Vector): Vector {
    return turned(direction, conjugate(this.rotation));
  }

  followedBy(outer: Pose): Pose {
    return new Pose(outer.apply(this.position), compose(outer.rotation, this.rotation));
  }

  /** The shift, and the shorter turn on the spot, that `plus` needs to make this of `base`. */
  minus(base: Pose): Pose {
    const turn = compose(this.rotation, conjugate(base.rotation));
    return new Pose(subtract(this.position, base.position), mix(turn, turn.w < 0 ? -1 : 1, turn, 0));
  }

  plus(error: Pose): Pose {
    return new Pose(add(this.position, error.position), compose(error.rotation, this.rotation));
  }

  isNear(other: Pose): boolean {
    const [a, b] = [this.rotation, other.rotation];
    const turn = Math.min(size(mix(a, 1, b, -1)), size(mix(a, 1, b, 1)));
    return distance(this.position, other.position) < 0.0015 && turn < 1e-5;
  }
}
