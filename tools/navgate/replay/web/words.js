// Numbers and agents, as the page prints them.
import {teamNumbers} from "./match.js";
import {lengthOf} from "./moves.js";
/** @import {AgentFacts, Point} from "./data" */
/** @import {Agent} from "./match.js" */

export const CONDITION_NAMES = ["", "rooted", "dead", "commanded"];
const COUNT_FORMAT = new Intl.NumberFormat("en");
// By Strategy.
const DOINGS = ["Moving", "Walking", "Walking", "Walking straight", "Standing", "Turning",
  "Dashing", "Jumping", "Teleporting", "Being knocked back", "Steering", "Flying"];
// By bit of Correction.
const CORRECTIONS = ["claimed position not believed", "target moved onto the ground",
  "speed limited", "cut short of its target"];

/** @param {number} time @returns {string} Such as "1:02.345". */
export function clockText(time) {
  const whole = Math.round(time);
  return `${Math.floor(whole / 60000)}:${((whole % 60000) / 1000).toFixed(3).padStart(6, "0")}`;
}

/** @param {string} text Seconds, after minutes and hours if any. @returns {number} Or NaN. */
export function parseClock(text) {
  if (!/^\s*(\d+:){0,2}\d+(\.\d*)?\s*$/.test(text)) return NaN;
  return text.split(":").reduce((seconds, part) => seconds * 60 + Number(part), 0) * 1000;
}

/** @param {number} count */
export function countText(count) {
  return COUNT_FORMAT.format(count);
}

/** @param {number} millimetres @param {number} decimals @returns {string} Never "-0". */
function inMetres(millimetres, decimals) {
  return (Number((millimetres / 1000).toFixed(decimals)) + 0).toFixed(decimals);
}

/** @param {number} millimetres @param {number} decimals */
export function metresText(millimetres, decimals = 2) {
  return `${inMetres(millimetres, decimals)} m`;
}

/** @param {Point} point */
export function pointText(point) {
  return point.map((value) => inMetres(value, 2)).join(", ");
}

/** @param {AgentFacts} facts */
export function ownerText({owner}) {
  return owner ? `player ${owner}` : "server";
}

/** @param {number} teams A bit for each. @param {string} none */
export function teamsText(teams, none) {
  const numbers = teamNumbers(teams);
  return numbers.length ? `team${numbers.length > 1 ? "s" : ""} ${numbers.join(", ")}` : none;
}

/** @param {Agent} agent @param {number} time */
export function doingText({move}, time) {
  return time >= move.start + move.duration || !lengthOf(move) ? "Standing" :
    `${DOINGS[move.strategy] ?? DOINGS[0]} at ${(lengthOf(move) / move.duration).toFixed(1)} m/s`;
}

/** @param {Agent} agent How its move differs from what was asked for. */
export function correctionsText({move}) {
  return CORRECTIONS.filter((_, bit) => move.corrections >> bit & 1).join("; ");
}
