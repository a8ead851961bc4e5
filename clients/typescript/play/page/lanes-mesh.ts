import { type GameObstacle, type NavMesh, type RoomView, type Vector, vector } from 'navgate';
import { importNavMesh, init, NavMeshQuery } from 'recast-navigation';
import tiles from '../../../../navdata/lanes.navmesh';
import { CLEARANCE } from '../rules.js';

const NEARBY = 1;
const ANYWHERE = 20;
const ROUNDING = 0.03;

/** Of an obstacle, which here is always convex: the nearest point of its outline, and whether the point is inside. */
function nearestEdge({ corners }: GameObstacle, point: Vector): { edge: Vector; isInside: boolean } {
  let best = { edge: point, gap: Infinity };
  let sidesPassed = 0;
  for (const [index, corner] of corners.entries()) {
    const before = corners.at(index - 1) ?? corner;
    const edge = vector.nearestOnSegment(before, corner, point);
    if (vector.distance(edge, point) < best.gap) best = { edge, gap: vector.distance(edge, point) };
    sidesPassed += Math.sign(vector.cross(vector.subtract(corner, before), vector.subtract(point, before)).y);
  }
  return { edge: best.edge, isInside: Math.abs(sidesPassed) === corners.length };
}

/** The nearest point that keeps its clearance from an obstacle; undefined if this one does. */
function pushedOut(obstacle: GameObstacle, point: Vector, slack = 0): Vector | undefined {
  const { radius = 0, width = 0 } = obstacle.description.shape ?? {};
  if (vector.flatDistance(point, obstacle.position) > (radius + width) / 1000 + CLEARANCE) return undefined;
  const local = vector.flat(obstacle.toLocal(point));
  const { edge, isInside } = nearestEdge(obstacle, local);
  if (!isInside && vector.distance(edge, local) >= CLEARANCE - slack) return undefined;
  const outwards = vector.unit(isInside ? vector.subtract(edge, local) : vector.subtract(local, edge));
  return obstacle.toWorld(vector.add(edge, vector.scale(outwards, CLEARANCE)));
}

/**
 * The very file that the daemon loaded, read by Detour in WebAssembly, less the room's obstacles. Plugged into the
 * room, it lets the hero set off without waiting for the daemon.
 */
export class LanesMesh implements NavMesh {
  private constructor(
    private readonly query: NavMeshQuery,
    private readonly room: RoomView,
  ) {}

  static async load(room: RoomView): Promise<LanesMesh> {
    await init();
    return new LanesMesh(new NavMeshQuery(importNavMesh(tiles).navMesh), room);
  }

  sample(position: Vector, reach = NEARBY): Vector | undefined {
    const onMap = this.onMap(position, reach);
    if (!onMap) return undefined;
    let point = onMap;
    for (const obstacle of this.room.obstacles.values()) point = pushedOut(obstacle, point) ?? point;
    if (point === onMap) return point;
    // Pushed out of one thing, it may be in another.
    const again = this.onMap(point, NEARBY);
    return again && vector.distance(again, point) < ROUNDING && this.isFree(point) ? point : undefined;
  }

  /** Detour knows nothing of the obstacles, so a route that meets one is left to the daemon. */
  findRoute(source: Vector, target: Vector): Vector[] | undefined {
    const { success, path } = this.query.computePath(source, target);
    const isClear = (to: Vector, index: number): boolean => {
      const from = path[index - 1] ?? to;
      const steps = Math.ceil(vector.distance(from, to) / (CLEARANCE / 2));
      return Array.from({ length: steps }).every((_, step) => this.isFree(vector.lerp(from, to, (step + 1) / steps)));
    };
    return success && path.every(isClear) ? path : undefined;
  }

  /** Where a click leads, also one on a rock or off the map. */
  nearest(position: Vector): Vector | undefined {
    return this.sample(position, ANYWHERE);
  }

  /** The farthest ground on a line, within a range. */
  landing(from: Vector, towards: Vector, range: number): Vector {
    const offset = vector.limited(vector.subtract(towards, from), range);
    for (let share = 1; share > 0; share -= 0.04) {
      const found = this.sample(vector.add(from, vector.scale(offset, share)));
      if (found && vector.distance(from, found) <= range) return found;
    }
    return from;
  }

  private onMap(position: Vector, reach: number): Vector | undefined {
    const found = this.query.findNearestPoly(position, { halfExtents: { x: reach, y: NEARBY, z: reach } });
    return found.nearestRef ? found.nearestPoint : undefined;
  }

  private isFree(point: Vector): boolean {
    return [...this.room.obstacles.values()].every((obstacle) => !pushedOut(obstacle, point, ROUNDING));
  }
}
