// The ground as one state of the map has it, and the floor that a thing is on.
import {between, distance} from "./geometry.js";
/** @import {MapState, Point} from "./data" */
/** @import {Ground, Layer} from "./ground.js" */

// Short enough that a slope changes less in one step than two floors lie apart.
export const GROUND_STEP = 500;
const GROUND_STEP_LIMIT = 400;
// Nearer than this in height, a thing is on that ground.
const SAME_GROUND = 600;

/** @template T @param {T[]} items @param {(item: T) => number} cost @returns {T | undefined} */
export function cheapest(items, cost) {
  let best = items[0];
  for (const item of items) if (cost(item) < cost(best)) best = item;
  return best;
}

/** @param {Layer[]} layers @param {number} height */
function nearestLayer(layers, height) {
  return cheapest(layers, (layer) => Math.abs(layer.height - height));
}

/** @param {Layer[]} layers */
function isOneGround(layers) {
  return layers.length > 0 &&
    layers.every(({height}) => Math.abs(height - layers[0].height) < SAME_GROUND);
}

export class Terrain {
  /** @type {Ground | null} */
  patch = null;

  /** @param {MapState} state @param {Ground} base @param {Ground | null} patch */
  constructor(state, base, patch) {
    this.state = state;
    this.base = base;
    this.floors = base.floors;
    /** Those that are gone, or gliding. */
    this.absentRegions =
      new Set([...state.goneRegions, ...state.glides.flatMap((glide) => glide.regions)]);
    for (const polygon of patch?.polygons ?? []) polygon.floor = this.floorAt(polygon.centre);
    this.patch = patch;
    this.links = (patch ?? base).links;
    /** Then a move's own heights are exact, and no ground need be looked for. */
    this.isLevel = base.isLevel && (!patch?.polygons.length || patch.isLevel);
  }

  /** @param {Point} point @returns {Layer[]} Over and under it. */
  layersAt([x, , z]) {
    const layers = this.base.layersAt(x, z, this.absentRegions);
    return this.patch ? layers.concat(this.patch.layersAt(x, z, this.absentRegions)) : layers;
  }

  /** @param {Point} point On the ground, in the air or in a wall. @returns {number} */
  floorAt(point) {
    if (this.floors.length <= 1) return 0;
    const height = point[1];
    const under = nearestLayer(
      this.layersAt(point).filter((layer) => layer.height < height + SAME_GROUND), height);
    if (under && height - under.height < SAME_GROUND) return under.floor;
    const byHeight = cheapest(this.floors, (level) => Math.abs(level - height));
    return Math.max(this.floors.indexOf(byHeight ?? 0), under?.floor ?? 0);
  }

  /** @param {Point} point @param {number} floor Its own. @param {number} topFloor */
  isCovered(point, floor, topFloor) {
    return floor < topFloor && this.layersAt(point).some((layer) =>
      layer.floor > floor && layer.floor <= topFloor && layer.height > point[1] + SAME_GROUND);
  }

  /**
   * A move has heights only at its corners, and between them follows the ground. Where floors
   * overlap, this goes back to where they do not, and keeps to that ground.
   * @param {Point} from On the ground. @param {Point} to @returns {Layer | undefined}
   */
  layerReached(from, to) {
    const steps = Math.min(Math.ceil(distance(from, to) / GROUND_STEP), GROUND_STEP_LIMIT) || 1;
    const way = [];
    for (let step = steps; step > 0 && !isOneGround(way[way.length - 1] ?? []); step--) {
      way.push(this.layersAt(between(from, to, step / steps)));
    }
    let height = from[1];
    let layer;
    for (const layers of way.reverse()) {
      layer = nearestLayer(layers, height);
      height = layer?.height ?? height;
    }
    return layer;
  }
}
