// What a team or a player could see. It is read from what the room told them, not worked out again.
import {Records, countUpTo} from "./tracks.js";
/** @import {Point, Timeline} from "./data" */
/** @import {Agent, Match} from "./match.js" */

/**
 * @typedef {{kind: "team" | "player", id: number}} Viewpoint
 * @typedef {{centre: Point, radius: number}} SightRange
 */

/** @param {Viewpoint | null} viewpoint @returns {string} Such as "team2". */
export function viewpointKey(viewpoint) {
  return viewpoint ? viewpoint.kind + viewpoint.id : "";
}

export class Sight {
  #match;
  #timeline;
  /** @type {Map<number, Records>} */
  #sightings = new Map();
  /** @type {Map<number, {records: Records, applied: number, known: Set<number>}>} */
  #views = new Map();

  /** @param {Match} match @param {Timeline} timeline */
  constructor(match, timeline) {
    this.#match = match;
    this.#timeline = timeline;
    this.rules = match.mapAt(match.data.from).rules;
    // Without team vision, only players see.
    const teams = this.rules.teamVision ? match.teams : match.playersTeams;
    /** @type {Viewpoint[]} */
    this.viewpoints = [];
    for (let id = 0; id < 32; id++) if (teams >>> id & 1) this.viewpoints.push({kind: "team", id});
    for (const id of match.players.keys()) this.viewpoints.push({kind: "player", id});
  }

  /** @param {string | null} key @returns {Viewpoint | null} */
  find(key) {
    return this.viewpoints.find((viewpoint) => viewpointKey(viewpoint) === key) ?? null;
  }

  /** @param {number} agentId @param {number} time @returns {number} Only with team vision. */
  teamsThatSee(agentId, time) {
    const records = this.#sightings.get(agentId) ?? new Records(this.#timeline.sightings[agentId]);
    this.#sightings.set(agentId, records);
    const count = countUpTo(records.times, time);
    return count ? records.numbers(count - 1)[0] : 0;
  }

  /** @param {number} playerId @param {number} time @returns {Set<number>} Until the next call. */
  agentsKnownTo(playerId, time) {
    const view = this.#views.get(playerId) ??
      {records: new Records(this.#timeline.views[playerId]), applied: 0, known: new Set()};
    this.#views.set(playerId, view);
    const count = countUpTo(view.records.times, time);
    if (count < view.applied) Object.assign(view, {applied: 0, known: new Set()});
    while (view.applied < count) {
      const [change] = view.records.numbers(view.applied++);
      if (change > 0) view.known.add(change);
      else if (change < 0) view.known.delete(-change);
      else view.known.clear();
    }
    return view.known;
  }

  /** @param {Viewpoint} viewpoint @param {number} time @returns {number[]} Connected ones. */
  #playersOf({kind, id}, time) {
    return [...this.#match.players].filter(([playerId, track]) => {
      const facts = track.at(time);
      return facts?.connected &&
        (kind === "player" ? playerId === id : facts.team === id && !facts.spectator);
    }).map(([playerId]) => playerId);
  }

  /** @param {Viewpoint} viewpoint @param {Agent[]} agents @param {number} time */
  seenFrom(viewpoint, agents, time) {
    if (viewpoint.kind === "team" && this.rules.teamVision) {
      return new Set(agents.map(({id}) => id)
        .filter((id) => this.teamsThatSee(id, time) >>> viewpoint.id & 1));
    }
    /** @type {Set<number>} */
    const seen = new Set();
    for (const playerId of this.#playersOf(viewpoint, time)) {
      for (const id of this.agentsKnownTo(playerId, time)) seen.add(id);
    }
    return seen;
  }

  /**
   * Walls and brush hide agents inside these too.
   * @param {Viewpoint} viewpoint @param {Agent[]} agents @param {number} time
   * @returns {SightRange[] | null} Null if distance is no limit.
   */
  rangesFrom(viewpoint, agents, time) {
    const {viewRadius, teamVision, wallsBlockSight} = this.rules;
    const isPlayer = viewpoint.kind === "player";
    const player = isPlayer ? this.#match.players.get(viewpoint.id)?.at(time) : null;
    if (isPlayer && !player?.connected) return [];
    if (player?.spectator || !(viewRadius || teamVision || wallsBlockSight)) return null;
    const owners = new Set(this.#playersOf(viewpoint, time));
    const ranges = agents
      .filter(({teams, facts}) =>
        teamVision ? teams >>> (player?.team ?? viewpoint.id) & 1 : owners.has(facts.owner ?? 0))
      .map(({position, facts}) => ({centre: position, radius: facts.sightRadius ?? viewRadius}));
    return ranges.every(({radius}) => radius) ? ranges : null;
  }
}
