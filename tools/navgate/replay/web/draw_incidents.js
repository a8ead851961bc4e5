// Draws the chosen violation or refusal, or else those of the last moments.
import {between, distance} from "./geometry.js";
import {INKS} from "./palette.js";
import {strokeLines, strokeWith, traceCircle, traceCross} from "./pen.js";
import {metresText} from "./words.js";
/** @import {Camera} from "./camera.js" */
/** @import {Point} from "./data" */
/** @import {Labels} from "./labels.js" */
/** @import {Pen} from "./pen.js" */
/** @import {Incident, Viewer} from "./viewer.js" */

const INCIDENT_LIFETIME_MS = 2000;
const RECENT_INCIDENT_LIMIT = 50;

/** @param {Pen} pen @param {Camera} camera @param {Incident} incident */
function drawIncident(pen, camera, incident) {
  if ("reason" in incident) {
    if (!incident.point) return;
    traceCross(pen, ...camera.toScreen(incident.point), 6);
    strokeWith(pen, INKS.refused, 3);
    return;
  }
  strokeLines(pen, camera, [[incident.expected, incident.claimed]],
    {ink: INKS.claimed, width: 1.5});
  traceCircle(pen, ...camera.toScreen(incident.expected), 8);
  strokeWith(pen, INKS.expected, 3);
  traceCross(pen, ...camera.toScreen(incident.claimed), 6);
  strokeWith(pen, INKS.claimed, 3);
}

/** @param {Labels} labels @param {Camera} camera @param {Incident} incident */
function labelIncident(labels, camera, incident) {
  /** @param {string} text @param {Point} point @param {string} ink @param {number} gap */
  const label = (text, point, ink, gap) => {
    const [x, y] = camera.toScreen(point);
    labels.avoid(x, y, gap / 2);
    labels.add({text, x, y, ink, gap}, true);
  };
  if ("reason" in incident) {
    if (incident.point) label("refused", incident.point, INKS.refused, 16);
    return;
  }
  const {claimed, expected} = incident;
  /** @param {Point} point */
  const height = (point) =>
    Math.abs(claimed[1] - expected[1]) < 1000 ? "" : ` ↑${metresText(point[1], 1)}`;
  label(`claimed${height(claimed)}`, claimed, INKS.claimed, 16);
  label(`expected${height(expected)}`, expected, INKS.expected, 22);
  label(metresText(distance(claimed, expected)), between(claimed, expected, 0.5), INKS.text, 14);
}

/** @param {Pen} pen @param {Viewer} viewer @param {Labels} labels */
export function drawIncidents(pen, {camera, scene, incidents, incident: chosen}, labels) {
  if (chosen) {
    drawIncident(pen, camera, chosen);
    labelIncident(labels, camera, chosen);
    return;
  }
  const recent = incidents
    .filter(({time}) => time <= scene.time && scene.time - time < INCIDENT_LIFETIME_MS)
    .slice(-RECENT_INCIDENT_LIMIT);
  for (const incident of recent) {
    const point = "rule" in incident ? incident.expected : incident.point;
    if (point && scene.terrain.floorAt(point) <= scene.topFloor) {
      drawIncident(pen, camera, incident);
    }
  }
}
