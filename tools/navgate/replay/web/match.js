// The recorded match: what stood where, at any time.
import {boxAround, carrierOf, raised} from "./geometry.js";
import {Ground} from "./ground.js";
import {Moves, alongAt, pointAlong} from "./moves.js";
import {Terrain} from "./terrain.js";
import {Track, readTracks} from "./tracks.js";
/** @import {AgentFacts, GroundData, MapState, PageData, Point, Timeline} from "./data" */
/** @import {Box, Carrier} from "./geometry.js" */
/** @import {Move} from "./moves.js" */

/**
 * @typedef {object} Agent At one time.
 * @property {number} id
 * @property {AgentFacts} facts
 * @property {number} condition
 * @property {number} teams A bit for each; 0 if it is neutral.
 * @property {Move} move
 * @property {Point} position With its profile's base offset.
 * @property {number} floor
 */

export const DEAD = 2;

/** @param {number} teams A bit for each. @returns {number[]} */
export function teamNumbers(teams) {
  return [...Array(32).keys()].filter((team) => teams >>> team & 1);
}

/**
 * @param {Terrain} terrain @param {Move} move @param {number} along @param {number} baseOffset
 * @returns {{position: Point, floor: number}} For a move that rides no part.
 */
function placeOnGround(terrain, move, along, baseOffset) {
  const {point, passed} = pointAlong(move, along);
  if (terrain.isLevel) return {position: point, floor: 0};
  const feet = raised(point, -baseOffset);
  const walks = along > move.alongs[passed] && !move.inAir[passed + 1];
  const layer = walks && terrain.layerReached(raised(move.corners[passed], -baseOffset), feet);
  if (!layer) return {position: point, floor: terrain.floorAt(feet)};
  return {position: [point[0], layer.height + baseOffset, point[2]], floor: layer.floor};
}

export class Match {
  /** @type {WeakMap<GroundData, Ground>} */
  #read = new WeakMap();
  /** @type {WeakMap<Ground, Box>} */
  #extents = new WeakMap();
  /** @type {Terrain | null} */
  #terrain = null;
  #grounds;
  #patches;

  /** @param {PageData} data @param {Timeline} timeline */
  constructor(data, timeline) {
    this.data = data;
    this.maps = new Track(timeline.maps[0]);
    this.#grounds = new Track(timeline.grounds[0]);
    this.#patches = new Track(timeline.patches[0]);
    this.players = readTracks(timeline.players);
    this.obstacles = readTracks(timeline.obstacles);
    this.zones = readTracks(timeline.zones);
    this.agents = new Map([...readTracks(timeline.agents)].map(([id, facts]) =>
      [id, {facts, moves: new Moves(timeline.moves[id])}]));
    /** A bit for each that a player was ever of. */
    this.playersTeams = [...this.players.values()].flatMap((track) => track.values)
      .reduce((teams, facts) => teams | (facts && !facts.spectator ? 1 << facts.team : 0), 0);
    /** The same, of those in agents' traits. */
    this.givenTeams = [...this.agents.values()].flatMap((agent) => agent.facts.values)
      .reduce((teams, facts) => teams | (facts?.teams ?? 0), 0);
    this.teams = this.playersTeams | this.givenTeams;
  }

  /** @param {number} time @returns {MapState} */
  mapAt(time) {
    return /** @type {MapState} */ (this.maps.at(time) ?? this.maps.values[0]);
  }

  /** @param {GroundData} data */
  #groundOf(data) {
    const ground = this.#read.get(data) ?? new Ground(data);
    this.#read.set(data, ground);
    return ground;
  }

  /** @param {number} time @returns {Terrain} The same one, for as long as nothing changes. */
  terrainAt(time) {
    const state = this.mapAt(time);
    const base = this.#groundOf(/** @type {GroundData} */ (this.#grounds.at(time)));
    const patchData = this.#patches.at(time);
    const patch = patchData && this.#groundOf(patchData);
    const known = this.#terrain;
    if (known?.state === state && known.base === base && known.patch === patch) return known;
    this.#terrain = new Terrain(state, base, patch);
    return this.#terrain;
  }

  /** @param {number} time @returns {Box} Round that time's map, wherever its parts are ever put. */
  extentAt(time) {
    const data = this.#grounds.at(time);
    const {base} = this.terrainAt(time);
    const extent = this.#extents.get(base) ?? boxAround([base, ...this.#patches.values.flatMap(
      (patch, i) => patch && this.#grounds.at(this.#patches.times[i]) === data ?
        this.#groundOf(patch) : [])]
      .flatMap(({polygons, box}) => polygons.length ? [box.min, box.max] : []));
    this.#extents.set(base, extent);
    return extent;
  }

  /** @param {number} time @returns {Map<number, Carrier>} By frame. */
  carriersAt(time) {
    return new Map(this.mapAt(time).glides.map((glide) => [glide.frame, carrierOf(glide, time)]));
  }

  /** @param {number} time @returns {Agent[]} In rising order of id. */
  agentsAt(time) {
    const terrain = this.terrainAt(time);
    const carriers = this.carriersAt(time);
    const agents = [];
    for (const [id, agent] of this.agents) {
      const facts = agent.facts.at(time);
      if (!facts) continue;
      const move = agent.moves.at(time);
      const along = alongAt(move, time);
      const baseOffset = facts.baseOffset ?? 0;
      const carried = carriers.get(move.frame)?.(pointAlong(move, along).point);
      const {position, floor} = carried ?
        {position: carried, floor: terrain.floorAt(raised(carried, -baseOffset))} :
        placeOnGround(terrain, move, along, baseOffset);
      const owner = this.players.get(facts.owner ?? 0)?.at(time);
      const teams = facts.teams || (owner ? 1 << owner.team : 0);
      const condition = time < (facts.until ?? Infinity) ? facts.condition ?? 0 : 0;
      agents.push({id, facts, condition, teams, move, position, floor});
    }
    return agents;
  }
}
