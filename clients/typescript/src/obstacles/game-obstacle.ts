import { equals } from '@bufbuild/protobuf';
import { sameItems } from '../arrays.js';
import { Pose, type Rotation } from '../geometry/pose.js';
import { toMetres } from '../geometry/units.js';
import { flat, type Vector } from '../geometry/vector.js';
import { type Obstacle, ShapeSchema } from '../navgate/v1/move_pb.js';
import type { RoomView } from '../room-view.js';
import { Outline } from './outline.js';

// With no height, it cuts a floor that is this near its centre, and follows that up and down.
const FLOOR_REACH = 2;

function poseOf(center: Vector | undefined, direction: Vector | undefined): Pose {
  const half = direction ? Math.atan2(direction.x, direction.z) / 2 : 0;
  return new Pose(toMetres(center), { x: 0, y: Math.sin(half), z: 0, w: Math.cos(half) });
}

function layOut(description: Obstacle): { description: Obstacle; outline: Outline; inWorld: Pose; onPart: Pose } {
  const { shape, partCenter, partDirection } = description;
  return {
    description,
    outline: new Outline(shape),
    inWorld: poseOf(shape?.center, shape?.direction),
    onPart: poseOf(partCenter, partDirection),
  };
}

/**
 * A shape that the battle server has cut out of the ground: a tower, a building, a wall. Carve it out of the game's
 * navmesh too, and the player's agent is predicted round it. Metres.
 */
export class GameObstacle {
  /** @internal False from a Welcome until the server names it again. */
  isConfirmed = true;

  private readonly room: RoomView;
  private layout: ReturnType<typeof layOut>;

  /** @internal */
  constructor(room: RoomView, description: Obstacle) {
    this.room = room;
    this.layout = layOut(description);
  }

  get id(): number {
    return this.description.obstacleId;
  }

  /** As the server last sent it, in millimetres. Its lifetime is what was left then. */
  get description(): Obstacle {
    return this.layout.description;
  }

  /** Where to show its centre. It goes with a gliding part, as that is shown. */
  get position(): Vector {
    return this.shown.position;
  }

  /** Turns +Z to the shape's direction. */
  get rotation(): Rotation {
    return this.shown.rotation;
  }

  /**
   * Its corners in order, in its own frame and not grown by any radius. Those of a curve lie on it, and the sides
   * between them stray by 2 cm at most, or by 0.12% of a large radius.
   */
  get corners(): readonly Vector[] {
    return this.layout.outline.corners;
  }

  private get shown(): Pose {
    const part = this.description.partCenter && this.room.parts.get(this.description.part);
    return part && !part.isSettled ? this.layout.onPart.followedBy(part.shown) : this.layout.inWorld;
  }

  toWorld(point: Vector): Vector {
    return this.shown.apply(point);
  }

  toLocal(point: Vector): Vector {
    return this.shown.undo(point);
  }

  /** False for a profile that walks through it. */
  blocks(profile: string): boolean {
    return !this.description.ignoredBy.includes(profile);
  }

  /** @internal True if that is a change which the game must hear of. */
  redescribe(next: Obstacle): boolean {
    const last = this.description;
    this.layout = layOut(next);
    this.isConfirmed = true;
    const keepsShape = last.shape && next.shape && equals(ShapeSchema, last.shape, next.shape);
    return !keepsShape || !sameItems(last.ignoredBy, next.ignoredBy) || last.blocksSight !== next.blocksSight;
  }

  /** @internal Whether a straight walk in the world may go through it. One that only grazes it does not. */
  isInTheWay(source: Vector, target: Vector): boolean {
    const { outline } = this.layout;
    const [from, to] = [this.toLocal(source), this.toLocal(target)];
    const height = (this.description.shape?.height ?? 0) / 1000 || FLOOR_REACH + outline.reach;
    const isOnItsFloor = Math.min(from.y, to.y) <= height && Math.max(from.y, to.y) >= -height;
    return isOnItsFloor && outline.isCrossedBy(flat(from), flat(to));
  }
}
