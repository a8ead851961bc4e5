import { clamp } from '../geometry/units.js';
import { add, distance, flat, flatDistance, length, lerp, scale, subtract, type Vector } from '../geometry/vector.js';

/**
 * The game's knowledge of the ground. With it agents follow slopes between corners and are kept on the mesh.
 * Called inside `update`. Points are as on the wire, so they include a profile's `base_offset`.
 */
export interface Ground {
  /**
   * The walkable point nearest to a position, looking about a metre around it.
   * A game that knows only heights keeps x and z and sets y.
   */
  sample(position: Vector): Vector | undefined;
}

/** The game's navmesh, the same that the daemon loaded. With it the player's own agent is predicted. */
export interface NavMesh extends Ground {
  /** A complete route's corners, both ends included. With none, the agent waits for the server's route. */
  findRoute(source: Vector, target: Vector): readonly Vector[] | undefined;
}

// The rest is walking, built from nearest-point queries alone, since every engine has those.

const NEGLIGIBLE = 0.002;
const STEEPEST_GRADIENT = 3;
const HEIGHT_STEP = 0.25;
// Shorter than half of any gap that a baked mesh leaves for a wall.
const WALL_STEP = 0.1;
const MAX_STEPS = 4096;

const stepCount = (span: number, step: number): number => clamp(Math.ceil(span / step), 1, MAX_STEPS);

export const isNavMesh = (ground: Ground | undefined): ground is NavMesh => !!ground && 'findRoute' in ground;

/** A copy of the game's answer, since engines use one vector over and over. */
export function sample(ground: Ground, position: Vector): Vector | undefined {
  const found = ground.sample(position);
  return found && { x: found.x, y: found.y, z: found.z };
}

/** The ground straight under or over a point, or failing that the nearest. */
export function drop(ground: Ground, point: Vector): Vector | undefined {
  const found = sample(ground, point);
  if (!found) return undefined;
  // On a slope the nearest point lies along the normal, which gives the plane and so the height.
  const aside = flatDistance(point, found);
  const above = point.y - found.y;
  if (aside <= NEGLIGIBLE || aside > STEEPEST_GRADIENT * Math.abs(above)) return found;
  const lowered = { x: point.x, y: found.y - (aside * aside) / above, z: point.z };
  const better = sample(ground, lowered);
  return better && distance(better, lowered) < aside ? better : found;
}

/**
 * `to`, at the height of the floor that `from` is on, found by following it there.
 * Undefined if that ends more than the tolerance off the mesh.
 */
export function followFloor(ground: Ground, from: Vector, to: Vector, tolerance: number): Vector | undefined {
  const steps = stepCount(flatDistance(from, to), HEIGHT_STEP);
  let height = from.y;
  let isOnMesh = false;
  for (let step = 1; step <= steps; step++) {
    const straight = lerp(from, to, step / steps);
    const found = drop(ground, { x: straight.x, y: height, z: straight.z });
    isOnMesh = !!found && flatDistance(straight, found) <= tolerance;
    height = found && isOnMesh ? found.y : straight.y;
  }
  return isOnMesh ? { x: to.x, y: height, z: to.z } : undefined;
}

function walk(ground: Ground, from: Vector, offset: Vector, slides: boolean): Vector {
  const steps = stepCount(length(offset), WALL_STEP);
  const step = scale(offset, 1 / steps);
  let position = from;
  for (let taken = 0; taken < steps; taken++) {
    const wanted = add(position, step);
    const next = drop(ground, wanted);
    const hasHopped = !next || flatDistance(position, next) > length(step) + NEGLIGIBLE;
    if (hasHopped || (!slides && flatDistance(wanted, next) > NEGLIGIBLE)) break;
    position = next;
  }
  return position;
}

/** Walks by a level offset, sliding along any wall. */
export const slide = (ground: Ground, from: Vector, offset: Vector): Vector => walk(ground, from, offset, true);

/** Walks by a level offset, up to the first wall. */
export const cast = (ground: Ground, from: Vector, offset: Vector): Vector => walk(ground, from, offset, false);

export function isClear(ground: Ground, from: Vector, to: Vector): boolean {
  return flatDistance(cast(ground, from, flat(subtract(to, from))), to) < WALL_STEP / 2;
}
