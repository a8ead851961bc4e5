import { distance, flatDistance, type Vector } from '../geometry/vector.js';
import { type Ground, isNavMesh, type NavMesh, sample } from './ground.js';
import type { Part } from './part.js';

const UNDERFOOT = 0.001;

/** The ground as a rider has it, in its part's frame: the part's own and, unless that glides, the world's round it. */
export class Deck implements NavMesh {
  private readonly shore: Ground | undefined;

  constructor(
    private readonly part: Part,
    private readonly own: Ground,
    world: Ground | undefined,
  ) {
    this.shore = part.isGliding ? undefined : world;
  }

  sample(position: Vector): Vector | undefined {
    const aboard = sample(this.own, position);
    if (!this.shore || (aboard && flatDistance(position, aboard) <= UNDERFOOT)) return aboard;
    const pose = this.part.poseAt(0);
    const inWorld = this.shore.sample(pose.apply(position));
    if (!inWorld) return aboard;
    const ashore = pose.undo(inWorld);
    return !aboard || distance(position, ashore) < distance(position, aboard) - UNDERFOOT ? ashore : aboard;
  }

  findRoute(source: Vector, target: Vector): readonly Vector[] | undefined {
    const staysAboard = !this.shore || this.part.holds(target);
    const aboard = staysAboard && isNavMesh(this.own) ? this.own.findRoute(source, target) : undefined;
    if (aboard || !isNavMesh(this.shore)) return aboard;
    const pose = this.part.poseAt(0);
    return this.shore.findRoute(pose.apply(source), pose.apply(target))?.map((corner) => pose.undo(corner));
  }
}
