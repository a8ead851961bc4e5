// One moment of the match, as the viewer has chosen to see it.
/** @import {Carrier} from "./geometry.js" */
/** @import {Agent, Match} from "./match.js" */
/** @import {SightRange} from "./sight.js" */
/** @import {Terrain} from "./terrain.js" */
/** @import {Viewer} from "./viewer.js" */

/**
 * @typedef {object} Scene
 * @property {Match} match
 * @property {number} time
 * @property {Terrain} terrain
 * @property {Map<number, Carrier>} carriers
 * @property {number} topFloor The highest that is shown.
 * @property {Agent[]} agents On every floor.
 * @property {Agent | undefined} picked
 * @property {Set<number> | null} seen The agents that the viewpoint sees, if there is one.
 * @property {SightRange[] | null} sightRanges
 */

/** @param {Viewer} viewer @returns {Scene} */
export function composeScene({match, sight, time, topFloor, agentId, isFollowing, viewpoint}) {
  const terrain = match.terrainAt(time);
  const agents = match.agentsAt(time);
  const picked = agents.find(({id}) => id === agentId);
  const hidesFollowed = picked && terrain.isCovered(picked.position, picked.floor, Infinity);
  const wantedFloor = !isFollowing ? topFloor : hidesFollowed ? picked.floor : Infinity;
  return {
    match,
    time,
    terrain,
    carriers: match.carriersAt(time),
    topFloor: Math.min(wantedFloor, terrain.floors.length - 1),
    agents,
    picked,
    seen: viewpoint && sight.seenFrom(viewpoint, agents, time),
    sightRanges: viewpoint && sight.rangesFrom(viewpoint, agents, time),
  };
}
