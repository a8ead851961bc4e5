// The map's colours.
import {teamNumbers} from "./match.js";
/** @import {Match} from "./match.js" */

export const INKS = {
  backdrop: "#0e1218",
  wall: "#8794a6",
  text: "#e6eaf0",
  quiet: "#9aa5b3",
  neutral: "#d5d0c3",
  claimed: "#ff6b6b",
  expected: "#6fe3a0",
  refused: "#ffb84d",
  door: "#c98a24",
  obstacle: "#b5694f",
  link: "#a98be0",
  zone: "#4fc3b0",
  brush: "#58b552",
  slow: "#7f9cf5",
  haste: "#e8d26a",
  deck: "#5c6e84",
};

export const HEIGHT_BANDS = 12;

// None is red or green, which are for claimed and expected positions.
const SIDE_INKS = ["#5cb8ff", "#ff8ad8", "#ffe14d", "#4de8e0", "#b49aff", "#ff9d4d", "#c3e84d",
  "#e0b48c"];

/** @param {number} band From 0, the lowest ground. */
export function groundInk(band) {
  return `hsl(213, 18%, ${19 + band * 2}%)`;
}

/** @param {Match} match @returns {boolean} If not, each player has a colour. */
export function coloursTeams(match) {
  return match.givenTeams !== 0 || teamNumbers(match.teams).length > 1;
}

/**
 * @param {Match} match
 * @returns {(teams: number, owner?: number) => string} An agent's, by the lowest of its teams.
 */
export function agentInks(match) {
  const byTeam = coloursTeams(match);
  const inks = new Map((byTeam ? teamNumbers(match.teams) : [...match.players.keys()])
    .map((side, i) => [side, SIDE_INKS[i % SIDE_INKS.length]]));
  return (teams, owner = 0) =>
    inks.get(byTeam ? 31 - Math.clz32(teams & -teams) : owner) ?? INKS.neutral;
}
