// Draws zones, obstacles, and the dark beyond a viewpoint's sight.
import {raised} from "./geometry.js";
import {INKS} from "./palette.js";
import {freshPen, penInWorld, traceCircle} from "./pen.js";
/** @import {Camera} from "./camera.js" */
/** @import {Shape, Zone} from "./data" */
/** @import {Carrier} from "./geometry.js" */
/** @import {Pen} from "./pen.js" */
/** @import {Scene} from "./scene.js" */

// Of what lies under a floor that is shown.
export const COVERED_ALPHA = 0.4;
// With more than these that go with agents, only the picked agent's are drawn.
const CARRIED_ZONE_LIMIT = 60;
// The dark is painted coarsely, which is quick and softens its edge.
const DARK_DENSITY = 0.25;

/** @param {Zone} zone @returns {"brush" | "slow" | "haste" | "zone"} */
export function zoneKind({conceals, speedPercent}) {
  if (conceals) return "brush";
  if (!speedPercent || speedPercent === 100) return "zone";
  return speedPercent < 100 ? "slow" : "haste";
}

/**
 * @param {Pen} pen @param {Camera} camera @param {Scene} scene @param {Shape} shape
 * @param {{ink: string, alpha: number, carry?: Carrier}} style
 */
function drawShape(pen, camera, {terrain, topFloor}, shape, {ink, alpha, carry}) {
  const centre = carry ? carry(shape.centre) : shape.centre;
  const floor = terrain.floorAt(centre);
  const reachesDown = shape.height && terrain.floorAt(raised(centre, -shape.height)) <= topFloor;
  if (floor > topFloor && !reachesDown) return;
  const isCovered = terrain.isCovered(raised(centre, shape.height), floor, topFloor);
  pen.save();
  penInWorld(pen, camera, carry, shape.centre[1]);
  pen.beginPath();
  for (const corners of shape.outlines) {
    pen.moveTo(corners[0], corners[1]);
    for (let i = 2; i < corners.length; i += 2) pen.lineTo(corners[i], corners[i + 1]);
    pen.closePath();
  }
  const dimming = isCovered ? COVERED_ALPHA : 1;
  Object.assign(pen, {fillStyle: ink, strokeStyle: ink, globalAlpha: alpha * dimming});
  pen.fill();
  // So that a thin one shows at any zoom. The seams between a pale one's pieces would show too.
  pen.globalAlpha = dimming * (shape.outlines.length > 1 ? alpha : Math.min(alpha * 4, 1));
  pen.stroke();
  pen.restore();
}

/** @param {Pen} pen @param {Camera} camera @param {Scene} scene */
export function drawZones(pen, camera, scene) {
  const zones = [...scene.match.zones.values()].flatMap((track) => track.at(scene.time) ?? []);
  const carried = zones.filter(({agent}) => agent);
  const bearers = carried.length > CARRIED_ZONE_LIMIT ? [scene.picked ?? []].flat() :
    carried.length ? scene.agents : [];
  const origins = new Map(bearers.map(({id, position}) => [id, position])).set(0, [0, 0, 0]);
  for (const zone of zones) {
    const origin = origins.get(zone.agent);
    if (!origin) continue;
    drawShape(pen, camera, scene, zone, {
      ink: INKS[zoneKind(zone)],
      alpha: zone.agent ? 0.08 : 0.25,
      carry: (point) => point.map((value, axis) => value + origin[axis]),
    });
  }
}

/** @param {Pen} pen @param {Camera} camera @param {Scene} scene */
export function drawObstacles(pen, camera, scene) {
  for (const track of scene.match.obstacles.values()) {
    const obstacle = track.at(scene.time);
    if (!obstacle) continue;
    drawShape(pen, camera, scene, obstacle,
      {ink: INKS.obstacle, alpha: 1, carry: scene.carriers.get(obstacle.frame)});
  }
}

/** @param {Pen} pen @param {Camera} camera @param {Scene} scene @param {HTMLCanvasElement} spare */
export function drawDark(pen, camera, {sightRanges}, spare) {
  if (!sightRanges) return;
  const dark = freshPen(spare, camera.width, camera.height, DARK_DENSITY);
  Object.assign(dark, {globalCompositeOperation: "source-over", fillStyle: INKS.backdrop});
  dark.fillRect(0, 0, camera.width + 1 / DARK_DENSITY, camera.height + 1 / DARK_DENSITY);
  dark.globalCompositeOperation = "destination-out";
  for (const {centre, radius} of sightRanges) {
    if (!camera.shows(centre, radius * camera.scale)) continue;
    traceCircle(dark, ...camera.toScreen(centre), radius * camera.scale);
    dark.fill();
  }
  pen.globalAlpha = 0.65;
  pen.drawImage(spare, 0, 0, spare.width / DARK_DENSITY, spare.height / DARK_DENSITY);
  pen.globalAlpha = 1;
}
