// An agent's route and trail, as lines that keep to the floors that are shown.
import {between, distance, raised} from "./geometry.js";
import {alongAt, lengthOf, pointAlong} from "./moves.js";
import {GROUND_STEP} from "./terrain.js";
/** @import {Point} from "./data" */
/** @import {Agent} from "./match.js" */
/** @import {Move} from "./moves.js" */
/** @import {Scene} from "./scene.js" */

const RIDE_STEP_MS = 200;

/** @param {Move} move @param {number} from @param {number} to Both are distances along it. */
function stretchOf(move, from, to) {
  const [first, last] = [pointAlong(move, from), pointAlong(move, to)];
  const corners = move.corners.slice(first.passed + 1, last.passed + 1);
  return {points: [first.point, ...corners, last.point], passed: first.passed};
}

/**
 * @param {Scene} scene @param {Agent} agent @param {Move} move
 * @param {number} from @param {number} to @returns {Point[][]}
 */
function shownLines({terrain, topFloor}, agent, move, from, to) {
  if (from >= to) return [];
  const {points, passed} = stretchOf(move, from, to);
  if (topFloor === terrain.floors.length - 1) return [points];
  const [corner, ...feet] =
    [move.corners[passed], ...points].map((point) => raised(point, -(agent.facts.baseOffset ?? 0)));
  /** @type {Point[][]} */
  const lines = [[]];
  let footing = corner;
  for (let i = 1; i < feet.length; footing = feet[i++]) {
    const steps = Math.ceil(distance(feet[i - 1], feet[i]) / GROUND_STEP) || 1;
    for (let step = 0; step <= steps; step++) {
      const point = between(feet[i - 1], feet[i], step / steps);
      const layer = move.inAir[passed + i] ? undefined : terrain.layerReached(footing, point);
      if (layer) footing = [point[0], layer.height, point[2]];
      if ((layer?.floor ?? terrain.floorAt(point)) <= topFloor) lines[lines.length - 1].push(point);
      else lines.push([]);
    }
  }
  return lines.filter((line) => line.length > 1);
}

/** @param {Scene} scene @param {Agent} agent @returns {Point[][]} What is left of its move. */
export function routeOf(scene, agent) {
  const {move} = agent;
  const [from, to] = [alongAt(move, scene.time), lengthOf(move)];
  const carry = scene.carriers.get(move.frame);
  if (!carry) return shownLines(scene, agent, move, from, to);
  return from < to ? [stretchOf(move, from, to).points.map(carry)] : [];
}

/**
 * @param {Scene} scene @param {Agent} agent @param {number} duration
 * @returns {Point[][]} Where it has been. A teleport or a correction leaves a gap.
 */
export function trailOf(scene, agent, duration) {
  const {match, time} = scene;
  const moves = match.agents.get(agent.id)?.moves.during(time - duration, time) ?? [];
  return moves.flatMap((move) => {
    const [from, to] = [Math.max(move.since, time - duration), Math.min(move.until, time)];
    if (!match.mapAt(from).glides.some((glide) => glide.frame === move.frame)) {
      return shownLines(scene, agent, move, alongAt(move, from), alongAt(move, to));
    }
    const ride = [];
    for (let step = from; step < to + RIDE_STEP_MS; step += RIDE_STEP_MS) {
      const then = Math.min(step, to);
      const carry = match.carriersAt(then).get(move.frame);
      if (carry) ride.push(carry(pointAlong(move, alongAt(move, then)).point));
    }
    return ride.length > 1 ? [ride] : [];
  });
}
