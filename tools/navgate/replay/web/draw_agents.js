// Draws agents, with their bodies, trails, routes and labels.
import {routeOf, trailOf} from "./courses.js";
import {COVERED_ALPHA} from "./draw_shapes.js";
import {clamp} from "./geometry.js";
import {DEAD} from "./match.js";
import {INKS, agentInks} from "./palette.js";
import {strokeLines, strokeWith, traceCircle, traceCross} from "./pen.js";
import {metresText} from "./words.js";
/** @import {Camera} from "./camera.js" */
/** @import {Labels} from "./labels.js" */
/** @import {Agent} from "./match.js" */
/** @import {Pen} from "./pen.js" */
/** @import {Scene} from "./scene.js" */

/**
 * @typedef {object} Marker
 * @property {Agent} agent
 * @property {number} x
 * @property {number} y
 * @property {number} size Pixels from its middle to its edge.
 * @property {number} body The same, of its body.
 * @property {string} ink
 * @property {boolean} isUnseen
 * @property {boolean} isCovered
 */

const TRAIL_MS = 4000;
const PICKED_TRAIL_MS = 30000;
// With more in view, only players' agents get lines and labels; and then only the picked one.
const DETAILED_LIMIT = 120;
const LEAST_SHAPED_SIZE = 3;

/** @param {Camera} camera @param {Scene} scene @returns {Marker[]} The last is drawn on top. */
export function markersOf(camera, {match, agents, terrain, topFloor, seen, picked}) {
  const inkOf = agentInks(match);
  // The picked one's trail and route may be in view when it is not.
  const shown = agents.filter(({id, floor, position, facts}) => floor <= topFloor &&
    (id === picked?.id || camera.shows(position, 10 + (facts.radius ?? 0) * camera.scale)));
  const crowdSize = clamp(Math.sqrt(camera.width * camera.height / shown.length) / 7, 2, 5);
  /** @param {Agent} agent */
  const rank = (agent) => agent === picked ? 2 : Math.sign(agent.facts.owner ?? 0);
  return shown.sort((a, b) => rank(a) - rank(b)).map((agent) => {
    const [x, y] = camera.toScreen(agent.position);
    return {
      agent,
      x,
      y,
      size: rank(agent) ? crowdSize + 1 : crowdSize,
      body: agent.condition === DEAD ? 0 : (agent.facts.radius ?? 0) * camera.scale,
      ink: inkOf(agent.teams, agent.facts.owner),
      isUnseen: seen !== null && !seen.has(agent.id),
      isCovered: terrain.isCovered(agent.position, agent.floor, topFloor),
    };
  });
}

/** @param {Marker[]} markers @param {Scene} scene */
function detailedOf(markers, {picked}) {
  const players = markers.filter(({agent}) => agent.facts.owner || agent === picked);
  return [markers, players].find((some) => some.length <= DETAILED_LIMIT) ??
    markers.filter(({agent}) => agent === picked);
}

/** @param {Pen} pen @param {Camera} camera @param {Scene} scene @param {Marker} marker */
function drawCourse(pen, camera, scene, {agent, ink, isUnseen}) {
  const isPicked = agent === scene.picked;
  if (isUnseen && !isPicked) return;
  strokeLines(pen, camera, trailOf(scene, agent, isPicked ? PICKED_TRAIL_MS : TRAIL_MS),
    {ink, width: isPicked ? 3 : 2.5, alpha: isPicked ? 0.6 : 0.22});
  strokeLines(pen, camera, routeOf(scene, agent),
    {ink, width: isPicked ? 2 : 1, alpha: isPicked ? 1 : 0.5, dashes: [5, 6]});
}

/** @param {Pen} pen @param {Marker} marker A player's agent is round, the server's a diamond. */
function traceMarker(pen, {agent, x, y, size}) {
  if (agent.facts.owner) {
    traceCircle(pen, x, y, size);
    return;
  }
  pen.beginPath();
  pen.moveTo(x - size, y);
  pen.lineTo(x, y - size);
  pen.lineTo(x + size, y);
  pen.lineTo(x, y + size);
  pen.closePath();
}

/** @param {Pen} pen @param {Marker} marker */
function drawMarker(pen, marker) {
  const {agent, x, y, size, body, ink, isUnseen, isCovered} = marker;
  const alpha = isCovered ? COVERED_ALPHA : isUnseen ? 0.6 : 1;
  pen.fillStyle = ink;
  if (body > size && !isUnseen) {
    traceCircle(pen, x, y, body);
    pen.globalAlpha = alpha * 0.3;
    pen.fill();
  }
  pen.globalAlpha = alpha;
  if (agent.condition === DEAD) {
    traceCross(pen, x, y, size * 0.6);
    strokeWith(pen, ink, isUnseen ? 1 : 2);
    return;
  }
  // In a great crowd the shape cannot be made out, and a square is much quicker to paint.
  if (size < LEAST_SHAPED_SIZE && !isUnseen) {
    pen.fillRect(Math.round(x) - 1, Math.round(y) - 1, 3, 3);
    return;
  }
  traceMarker(pen, marker);
  if (isUnseen) {
    strokeWith(pen, ink, 1);
    return;
  }
  pen.fill();
  if (agent.facts.owner) strokeWith(pen, INKS.text, 1.5);
}

/** @param {Marker} marker */
function labelText({agent, isUnseen, isCovered}) {
  const height = agent.floor && `↑${metresText(agent.position[1], 1)}`;
  const notes = [height, isCovered && "below", isUnseen && agent.facts.owner && "unseen"];
  return `${agent.id} ${notes.filter(Boolean).join(", ")}`.trimEnd();
}

/**
 * @param {Pen} pen @param {Camera} camera @param {Scene} scene
 * @param {Marker[]} markers @param {Labels} labels
 */
export function drawAgents(pen, camera, scene, markers, labels) {
  const detailed = detailedOf(markers, scene);
  for (const marker of detailed) drawCourse(pen, camera, scene, marker);
  for (const marker of markers) drawMarker(pen, marker);
  pen.globalAlpha = 1;
  if (detailed.length === markers.length) {
    for (const {x, y, size} of markers) labels.avoid(x, y, size);
  }
  for (const marker of detailed.slice().reverse()) {
    const {agent, x, y, size, body, ink, isUnseen} = marker;
    const isPicked = agent === scene.picked;
    const ring = Math.max(size, body) + 5;
    if (isPicked) {
      traceCircle(pen, x, y, ring);
      strokeWith(pen, INKS.text, 1.5);
    }
    const gap = (isPicked ? Math.min(ring, 30) : size) + 5;
    labels.add({text: labelText(marker), x, y, gap, ink: isUnseen ? INKS.quiet : ink}, isPicked);
  }
}
