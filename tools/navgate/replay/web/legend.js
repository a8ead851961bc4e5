// The key under the map. It lists only what this match has.
import {element, make} from "./dom.js";
import {shadedHeights} from "./draw_ground.js";
import {zoneKind} from "./draw_shapes.js";
import {teamNumbers} from "./match.js";
import {HEIGHT_BANDS, INKS, agentInks, coloursTeams, groundInk} from "./palette.js";
import {metresText} from "./words.js";
/** @import {Ground} from "./ground.js" */
/** @import {Match} from "./match.js" */
/** @import {Viewer} from "./viewer.js" */

const KEYED_PLAYER_LIMIT = 8;
const ZONE_NAMES = {brush: "brush", slow: "slow zone", haste: "haste zone", zone: "zone"};

/** @param {string} shape A class of style.css. @param {string} ink @param {string} text */
function keyEntry(shape, ink, text) {
  const swatch = make("i", shape);
  swatch.style.color = ink;
  return make("span", "", swatch, text);
}

/** @param {Ground} ground */
function heightEntry(ground) {
  const [low, high] = shadedHeights(ground);
  const ramp = make("i", "ramp");
  ramp.style.background = `linear-gradient(90deg, ${groundInk(0)}, ${groundInk(HEIGHT_BANDS - 1)})`;
  return make("span", "", `height ${metresText(low, 0)}`, ramp, metresText(high, 0));
}

/** @param {Match} match */
function sideEntries(match) {
  const inkOf = agentInks(match);
  if (coloursTeams(match)) {
    return teamNumbers(match.teams)
      .map((team) => keyEntry("block", inkOf(1 << team), `team ${team}`));
  }
  return match.players.size > KEYED_PLAYER_LIMIT ? [make("span", "", "coloured by player")] :
    [...match.players.keys()].map((id) => keyEntry("block", inkOf(0, id), `player ${id}`));
}

/** @param {Match} match @param {Ground} ground @param {boolean} hasViewpoints */
function keyEntries(match, ground, hasViewpoints) {
  const {violations, refusals} = match.data;
  const maps = match.maps.values.flatMap((state) => state ?? []);
  const agents = [...match.agents.values()].flatMap(({facts}) => facts.values);
  const zones = new Set([...match.zones.values()].flatMap((track) => track.values)
    .flatMap((zone) => zone ? zoneKind(zone) : []));
  return [
    ...sideEntries(match),
    agents.some((facts) => facts && !facts.teams && !facts.owner) &&
      keyEntry("block", INKS.neutral, "neutral"),
    keyEntry("dot", INKS.text, "player's"),
    keyEntry("diamond", INKS.text, "server's"),
    hasViewpoints && keyEntry("ring", INKS.quiet, "unseen"),
    agents.some((facts) => facts?.radius) && keyEntry("dot pale", INKS.text, "body"),
    keyEntry("solid", INKS.quiet, "trail"),
    keyEntry("dashed", INKS.quiet, "route"),
    violations.length > 0 && keyEntry("cross", INKS.claimed, "claimed"),
    violations.length > 0 && keyEntry("ring bold", INKS.expected, "expected"),
    refusals.some(({point}) => point) && keyEntry("cross", INKS.refused, "refused"),
    ground.links.length > 0 && keyEntry("dotted", INKS.link, "link"),
    maps.some((state) => state.closedDoors.length) && keyEntry("block", INKS.door, "closed door"),
    maps.some((state) => state.glides.length) && keyEntry("block", INKS.deck, "gliding part"),
    match.obstacles.size > 0 && keyEntry("block", INKS.obstacle, "obstacle"),
    ...[...zones].map((kind) => keyEntry("block pale", INKS[kind], ZONE_NAMES[kind])),
    ground.heights[1] - ground.heights[0] > 500 && heightEntry(ground),
  ].filter((entry) => entry !== false);
}

/** @param {Viewer} viewer */
export function connectLegend(viewer) {
  /** @type {Ground | null} */
  let listed = null;
  viewer.listen(({match, terrain: {base}}) => {
    if (base === listed) return;
    listed = base;
    element("key").replaceChildren(...keyEntries(match, base, viewer.sight.viewpoints.length > 0));
  });
}
