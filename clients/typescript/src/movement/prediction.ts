import type { Pose } from '../geometry/pose.js';
import { add, flat, limited, subtract, type Vector, ZERO } from '../geometry/vector.js';
import { type Move, Strategy } from '../navgate/v1/move_pb.js';
import type { GameObstacle } from '../obstacles/game-obstacle.js';
import { cast, drop, type Ground, type NavMesh } from './ground.js';
import type { Intent } from './intent.js';
import { type Footing, Route } from './route.js';

/**
 * Where the player's own agent is on the player's own clock: the position that is claimed. It never moves faster
 * than the server would allow, whatever the frame rate.
 */
export class Prediction {
  route = new Route(ZERO);
  footing: Footing = { point: ZERO, segment: 0, isOnGround: true };
  travelled = 0;
  private stopAt = 0;
  /** 0: the agent's full speed. */
  private fixedSpeed = 0;

  constructor(private readonly offMeshDistance: number) {}

  get position(): Vector {
    return this.footing.point;
  }

  get isMoving(): boolean {
    return this.travelled < this.stopAt;
  }

  stand(position = this.position): void {
    this.begin(new Route(position), 0, 0, 0, undefined);
  }

  /** Takes up a move of the server's, the given seconds into it. */
  follow(move: Move, route: Route, elapsed: number, ground: Ground | undefined): void {
    this.begin(route, route.progressOf(move, elapsed), route.length, move.speed / 1000, ground);
  }

  /** Sets out on the game's route. False, with nothing changed, if it has none. */
  walk(mesh: NavMesh, { target, stoppingDistance = 0 }: Intent): boolean {
    const corners = mesh.findRoute(this.position, target);
    if (!corners?.length) return false;
    const route = Route.through(this.position, corners);
    this.begin(route, 0, Math.max(0, route.length - stoppingDistance), 0, mesh);
    return true;
  }

  /** Sets out on a dash, or on a jump or flight that lands on the mesh. Otherwise stands. */
  leap(ground: Ground, { strategy, target, grant }: Intent): void {
    const offset = limited(subtract(target, this.position), grant ? grant.range / 1000 : Infinity);
    const dashes = strategy === Strategy.DASH;
    const route = new Route(this.position, !dashes);
    const end = dashes ? cast(ground, this.position, flat(offset)) : drop(ground, add(this.position, offset));
    if (end) route.add(end);
    const travelled = strategy === Strategy.TELEPORT ? route.length : 0;
    this.begin(route, travelled, route.length, (grant?.speed ?? 0) / 1000, ground);
  }

  advance(seconds: number, fullSpeed: number, ground: Ground | undefined): void {
    if (!this.isMoving) return;
    this.travelled = Math.min(this.stopAt, this.travelled + seconds * (this.fixedSpeed || fullSpeed));
    this.footing = this.route.place(this.travelled, ground, this.offMeshDistance, this.footing);
  }

  transform(change: Pose): void {
    this.route = this.route.transformed(change);
    this.footing = { ...this.footing, point: change.apply(this.position) };
  }

  /** Whether what is left of the route goes through an obstacle. */
  crosses(obstacle: GameObstacle, toWorld: Pose): boolean {
    let from = toWorld.apply(this.position);
    for (let corner = this.footing.segment + 1; corner < this.route.count; corner++) {
      const to = toWorld.apply(this.route.corner(corner));
      if (obstacle.isInTheWay(from, to)) return true;
      from = to;
    }
    return false;
  }

  private begin(route: Route, travelled: number, stopAt: number, speed: number, ground: Ground | undefined): void {
    [this.route, this.travelled, this.stopAt, this.fixedSpeed] = [route, travelled, stopAt, speed];
    this.footing = route.place(travelled, ground, this.offMeshDistance);
  }
}
