// Keeps the page's address and the viewer the same, so that a link opens what its sender saw.
import {GREATEST_SPAN} from "./camera.js";
import {viewpointKey} from "./sight.js";
/** @import {Viewer} from "./viewer.js" */

// Browsers ignore a page that changes its address too often.
const ADDRESS_INTERVAL_MS = 400;

/** @param {number} thousandths */
function inUnits(thousandths) {
  return Math.round(thousandths) / 1000;
}

/** @param {Viewer} viewer @returns {string} */
function hashOf({match, time, camera, topFloor, agentId, isFollowing, viewpoint, incident}) {
  const parts = [`t=${inUnits(time)}`];
  if (!camera.isFitted) parts.push(`view=${[camera.x, camera.z, camera.span].map(inUnits)}`);
  if (topFloor < Infinity) parts.push(`floor=${topFloor + 1}`);
  if (agentId !== match.data.agent || isFollowing) {
    parts.push(`${isFollowing ? "follow" : "agent"}=${agentId}`);
  }
  if (viewpoint) parts.push(`as=${viewpointKey(viewpoint)}`);
  if (incident) {
    parts.push("rule" in incident ? `violation=${match.data.violations.indexOf(incident) + 1}` :
      `refusal=${match.data.refusals.indexOf(incident) + 1}`);
  }
  return `#${parts.join("&")}`;
}

/** @param {Viewer} viewer Whatever makes no sense is passed over. */
function readAddress(viewer) {
  const {data, agents} = viewer.match;
  const fields = new URLSearchParams(location.hash.slice(1));
  /** @param {string} name */
  const number = (name) => Number(fields.get(name) || NaN);
  viewer.fit();
  Object.assign(viewer, {topFloor: Infinity, agentId: data.agent, time: data.from});
  viewer.choose(
    data.violations[number("violation") - 1] ?? data.refusals[number("refusal") - 1] ?? null);
  if (Number.isFinite(number("t"))) {
    // The page wrote this address, so what it leaves out is as it is at first.
    viewer.fit();
    Object.assign(viewer, {topFloor: Infinity, agentId: data.agent, time: number("t") * 1000});
  }
  viewer.pause();
  if (Number.isInteger(number("floor"))) viewer.topFloor = Math.max(number("floor") - 1, 0);
  if (number("agent") === 0 || agents.has(number("agent"))) viewer.pick(number("agent"));
  if (agents.has(number("follow"))) {
    viewer.pick(number("follow"));
    viewer.camera.frame(viewer.match.extentAt(viewer.time), 1);
    viewer.follow(true);
  }
  const view = (fields.get("view") ?? "").split(",").map((metres) => Number(metres) * 1000);
  if (view.length === 3 && view.every((value) => Math.abs(value) <= GREATEST_SPAN)) {
    viewer.camera.lookAt(view[0], view[1], view[2]);
  }
  viewer.seeAs(viewer.sight.find(fields.get("as")));
}

/** @param {Viewer} viewer @returns {string} The whole address, brought up to date. */
export function writeAddress(viewer) {
  if (location.hash !== hashOf(viewer)) history.replaceState(null, "", hashOf(viewer));
  return location.href;
}

/** @param {Viewer} viewer */
export function connectAddress(viewer) {
  let isResting = false;
  let written = "";
  const keepUp = () => {
    if (isResting || hashOf(viewer) === written) return;
    written = hashOf(viewer);
    writeAddress(viewer);
    isResting = true;
    setTimeout(() => {
      isResting = false;
      keepUp();
    }, ADDRESS_INTERVAL_MS);
  };
  readAddress(viewer);
  addEventListener("hashchange", () => {
    written = "";
    readAddress(viewer);
  });
  viewer.listen(keepUp);
}
