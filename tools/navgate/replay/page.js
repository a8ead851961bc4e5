// Plays the match that page.c wrote into the page. Lengths are millimetres and times milliseconds
// since the room was made, except in a Match, which has metres and seconds as --json does.
"use strict";

/**
 * @typedef {object} Verdict
 * @property {string} text
 * @property {number} [player]
 * @property {string} [rule]
 * @property {number[]} [claimed]
 * @property {number[]} [expected]
 * @property {number[]} [to] The point that a refusal is about.
 *
 * @typedef {{time: number, agent: number, recorded: ?Verdict, replayed: ?Verdict}} Finding
 * @typedef {Verdict & {time: number, agent: number}} Refusal
 *
 * @typedef {object} Match
 * @property {string} room
 * @property {string} map
 * @property {string} started
 * @property {?string} cut_short
 * @property {boolean} other_config
 * @property {number} move_count
 * @property {number} change_count
 * @property {number} refusal_count
 * @property {number} clock The server's clock when the room was made, in milliseconds.
 * @property {number} from Milliseconds.
 * @property {number} to Milliseconds.
 * @property {Finding[]} violations
 * @property {Refusal[]} refusals
 * @property {{player: number, count: number}[]} unstored Requests that changed nothing.
 *
 * @typedef {object} Ground
 * @property {number[][]} polygons Region, height, then x, z and whether a wall starts there.
 * @property {number[][]} links Number, then x and z of each end.
 *
 * @typedef {number[]} Pose x, y, z, then a quaternion.
 *
 * @typedef {object} Glide Its ground, and its riders' moves, are given as they were at its berth.
 * @property {number} frame
 * @property {number} start On the server's clock.
 * @property {number} duration
 * @property {Pose} berth
 * @property {Pose} from
 * @property {Pose} to
 * @property {number[]} regions
 * @property {number[]} links Those with an end on it.
 *
 * @typedef {object} MapState
 * @property {string} name
 * @property {number[]} grounds
 * @property {Glide[]} glides
 * @property {number[]} goneRegions
 * @property {string[]} closedDoors
 * @property {number[]} closedRegions
 * @property {number[]} closedLinks
 *
 * @typedef {object} Obstacle
 * @property {number} frame That of the part that it stands on.
 * @property {number} bottom
 * @property {number[][]} outlines Convex, with x and z of each corner.
 *
 * @typedef {object} Zone
 * @property {number} agent Unless 0, the rest is measured from this agent.
 * @property {number} bottom
 * @property {number[][]} outlines As an obstacle's.
 *
 * @typedef {{owner: number, profile: string, condition: number, radius: number}} Facts
 * @typedef {number[]} Move Start on the server's clock, duration, frame, then each corner.
 * @typedef {[0, number, number, MapState] | [1, number, number, ?Facts] |
 *     [2, number, number, Move] | [3, number, number, ?Obstacle] |
 *     [4, number, number, ?Zone]} Entry
 *     Its track, an id, a time and the new value.
 * @typedef {{id: number, facts: Facts, position: number[], ahead: number[][]}} ShownAgent
 * @typedef {{time: number, agent: number, verdict: Verdict}} Mark
 */

const MARK_LIFETIME = 2000;
const ROW_LIMIT = 200;
const LIST_LIMIT = 2000;
const HEIGHT_BANDS = 12;
// An obstacle cuts a floor that is this far under it.
const FLOOR_REACH = 2000;
const CONDITIONS = ["", " (rooted)", " (dead)", " (commanded)"];

/**
 * A value that changes over time.
 * @template T
 */
class Track {
  constructor() {
    /** @type {number[]} */
    this.times = [];
    /** @type {T[]} */
    this.values = [];
  }

  /** @param {number} time @param {T} value */
  add(time, value) {
    this.times.push(time);
    this.values.push(value);
  }

  /** @param {number} time @returns {T | undefined} */
  at(time) {
    let low = 0;
    for (let high = this.times.length; low < high;) {
      const middle = (low + high) >> 1;
      if (this.times[middle] <= time) low = middle + 1;
      else high = middle;
    }
    return this.values[low - 1];
  }
}

/**
 * @template {HTMLElement} T
 * @param {string} id @param {new () => T} type @returns {T}
 */
function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`The page has no #${id}`);
  return found;
}

/** @param {string} id @param {string} text */
function say(id, text) {
  byId(id, HTMLElement).textContent = text;
}

/** @param {string} tag @param {string} text @param {string} className @returns {HTMLElement} */
function make(tag, text, className = "") {
  return Object.assign(document.createElement(tag), {textContent: text, className});
}

/** @type {{match: Match, grounds: Ground[], timeline: Entry[]}} */
const {match, grounds, timeline} = JSON.parse(byId("data", HTMLScriptElement).text);
const canvas = byId("map", HTMLCanvasElement);
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
const slider = byId("time", HTMLInputElement);
const ceiling = byId("ceiling", HTMLInputElement);
const palette = getComputedStyle(document.documentElement);
/** @type {Track<MapState>} */
const maps = new Track();
/** @type {Map<number, {facts: Track<?Facts>, moves: Track<Move>}>} */
const agents = new Map();
/** @type {Map<number, Track<?Obstacle>>} */
const obstacles = new Map();
/** @type {Map<number, Track<?Zone>>} */
const zones = new Map();
/** @type {Mark[]} */
const marks = [];
const view = {x: 0, z: 0, scale: 1, fitted: true};
/** @type {{time: number, playing: boolean, chosen: ?Mark}} */
const player = {time: match.from, playing: false, chosen: null};

function readTimeline() {
  for (const entry of timeline) {
    if (entry[0] === 0) {
      maps.add(entry[2], entry[3]);
      continue;
    }
    if (entry[0] === 3 || entry[0] === 4) {
      /** @type {Map<number, Track<?Obstacle | Zone>>} */
      const tracks = entry[0] === 3 ? obstacles : zones;
      const track = tracks.get(entry[1]) || new Track();
      tracks.set(entry[1], track);
      track.add(entry[2], entry[3]);
      continue;
    }
    const agent = agents.get(entry[1]) || {facts: new Track(), moves: new Track()};
    agents.set(entry[1], agent);
    if (entry[0] === 1) agent.facts.add(entry[2], entry[3]);
    else agent.moves.add(entry[2], entry[3]);
  }
}

/** @param {Move} move @param {number} time @returns {number[][]} Where it is, then what is left. */
function restOf(move, time) {
  /** @type {number[][]} */
  const corners = [];
  for (let i = 3; i < move.length; i += 3) corners.push(move.slice(i, i + 3));
  const lengths = corners.slice(1).map(
    (to, i) => Math.hypot(...to.map((value, axis) => value - corners[i][axis])));
  const total = lengths.reduce((sum, length) => sum + length, 0);
  const start = move[0] - match.clock;
  let left = move[1] ? (total * Math.max(0, time - start)) / move[1] : total;
  for (let i = 0; i < lengths.length; left -= lengths[i++]) {
    if (left >= lengths[i]) continue;
    const share = left / lengths[i];
    const rest = corners.slice(i + 1);
    return [corners[i].map((value, axis) => value + (rest[0][axis] - value) * share), ...rest];
  }
  return corners.slice(-1);
}

/** @param {number[]} point @param {number[]} rotation @returns {number[]} */
function turn([x, y, z], [a, b, c, w]) {
  const [i, j, k] = [2 * (b * z - c * y), 2 * (c * x - a * z), 2 * (a * y - b * x)];
  return [x + w * i + b * k - c * j, y + w * j + c * i - a * k, z + w * k + a * j - b * i];
}

/** @param {Glide} glide @returns {(point: number[]) => number[]} From its berth to where it is. */
function carrierOf({start, duration, berth, from, to}) {
  const share = Math.min(Math.max((player.time + match.clock - start) / duration, 0), 1);
  const angle = Math.acos(Math.min([3, 4, 5, 6].reduce((sum, i) => sum + from[i] * to[i], 0), 1));
  /** @param {number} part @param {number} i */
  const weight = (part, i) =>
    i < 3 || angle < 1e-6 ? part : Math.sin(part * angle) / Math.sin(angle);
  const pose = from.map((value, i) => value * weight(1 - share, i) + to[i] * weight(share, i));
  const back = [-berth[3], -berth[4], -berth[5], berth[6]];
  return (point) => turn(turn(point.map((value, axis) => value - berth[axis]), back), pose.slice(3))
    .map((value, axis) => value + pose[axis]);
}

/** @returns {ShownAgent[]} */
function agentsNow() {
  const shown = [];
  const carriers = new Map(mapNow().glides.map((glide) => [glide.frame, carrierOf(glide)]));
  for (const [id, agent] of agents) {
    const facts = agent.facts.at(player.time);
    const move = agent.moves.at(player.time);
    if (!facts || !move) continue;
    const [position, ...ahead] =
      restOf(move, player.time).map(carriers.get(move[2]) || ((point) => point));
    shown.push({id, facts, position, ahead});
  }
  return shown.sort((a, b) => a.id - b.id);
}

/** @returns {MapState} */
function mapNow() {
  return maps.at(player.time) || maps.values[0];
}

/** @param {Ground[]} some @returns {{min: number[], max: number[]}} */
function boundsOf(some) {
  const min = [Infinity, Infinity, Infinity];
  const max = [-Infinity, -Infinity, -Infinity];
  for (const polygon of some.flatMap((ground) => ground.polygons)) {
    for (let i = 2; i < polygon.length; i += 3) {
      [polygon[i], polygon[1], polygon[i + 1]].forEach((value, axis) => {
        min[axis] = Math.min(min[axis], value);
        max[axis] = Math.max(max[axis], value);
      });
    }
  }
  return {min, max};
}

const heights = boundsOf(grounds);

/** @param {number[]} polygon @param {Path2D} floor @param {Path2D} walls */
function outline(polygon, floor, walls) {
  floor.moveTo(polygon[2], polygon[3]);
  for (let i = 2; i < polygon.length; i += 3) {
    const next = i + 3 < polygon.length ? i + 3 : 2;
    floor.lineTo(polygon[next], polygon[next + 1]);
    if (!polygon[i + 2]) continue;
    walls.moveTo(polygon[i], polygon[i + 1]);
    walls.lineTo(polygon[next], polygon[next + 1]);
  }
}

/** @param {MapState} state @param {number} highest */
function shapesOf(state, highest) {
  const newBand = () => ({floor: new Path2D(), closed: new Path2D(), walls: new Path2D()});
  const bands = Array.from({length: HEIGHT_BANDS}, newBand);
  const decks = state.glides.map((glide) => ({glide, band: newBand()}));
  const deckOf = new Map(decks.flatMap(({glide, band}) =>
    glide.regions.map((region) => /** @type {const} */ ([region, band]))));
  const adrift = new Set(state.glides.flatMap((glide) => glide.links));
  const gone = new Set(state.goneRegions);
  const closed = new Set(state.closedRegions);
  const span = Math.max(heights.max[1] - heights.min[1], 3000) + 1;
  for (const polygon of state.grounds.flatMap((index) => grounds[index].polygons)) {
    if (gone.has(polygon[0]) || polygon[1] > highest) continue;
    const band = deckOf.get(polygon[0]) ||
      bands[Math.floor(((polygon[1] - heights.min[1]) / span) * HEIGHT_BANDS)];
    outline(polygon, closed.has(polygon[0]) ? band.closed : band.floor, band.walls);
  }
  const links = {open: new Path2D(), closed: new Path2D()};
  for (const link of grounds[state.grounds[state.grounds.length - 1]].links) {
    if (adrift.has(link[0])) continue;
    const path = state.closedLinks.includes(link[0]) ? links.closed : links.open;
    path.moveTo(link[1], link[2]);
    path.lineTo(link[3], link[4]);
  }
  return {state, highest, bands, decks, links};
}

/** @type {?ReturnType<typeof shapesOf>} */
let shapes = null;

/** @param {string} name @returns {string} */
function colour(name) {
  return palette.getPropertyValue(`--${name}`);
}

/** @param {number[]} point @returns {[number, number]} */
function onScreen(point) {
  return [canvas.clientWidth / 2 + (point[0] - view.x) * view.scale,
    canvas.clientHeight / 2 - (point[2] - view.z) * view.scale];
}

/** @param {{floor: Path2D, closed: Path2D, walls: Path2D}} band @param {number} level */
function drawBand(band, level) {
  pen.fillStyle = `hsl(213, 18%, ${20 + level * 2}%)`;
  pen.fill(band.floor);
  pen.fillStyle = colour("closed");
  pen.fill(band.closed);
  pen.stroke(band.walls);
}

/** @param {Glide} glide Makes the pen draw its berth where it is now. */
function carryPen(glide) {
  const carry = carrierOf(glide);
  const [origin, x, z] = [[0, 0], [1, 0], [0, 1]].map(([i, k]) => carry([i, glide.berth[1], k]));
  pen.transform(x[0] - origin[0], x[2] - origin[2], z[0] - origin[0], z[2] - origin[2],
    origin[0], origin[2]);
}

/** @param {number[][]} outlines */
function drawOutlines(outlines) {
  pen.beginPath();
  for (const corners of outlines) {
    pen.moveTo(corners[0], corners[1]);
    for (let i = 2; i < corners.length; i += 2) pen.lineTo(corners[i], corners[i + 1]);
    pen.closePath();
  }
  pen.fill();
  // So that a thin wall shows at any zoom.
  pen.stroke();
}

/** @param {ShownAgent[]} shown */
function drawZones(shown) {
  const origins = new Map(shown.map(({id, position}) => [id, position])).set(0, [0, 0, 0]);
  for (const track of zones.values()) {
    const zone = track.at(player.time);
    const origin = zone && origins.get(zone.agent);
    if (!zone || !origin || origin[1] + zone.bottom > Number(ceiling.value) + FLOOR_REACH) continue;
    pen.save();
    pen.transform(view.scale, 0, 0, -view.scale, ...onScreen(origin));
    pen.lineWidth = 1 / view.scale;
    pen.fillStyle = pen.strokeStyle = colour("zone");
    pen.globalAlpha = zone.agent ? 0.08 : 0.25;
    drawOutlines(zone.outlines);
    pen.restore();
  }
}

/** @param {number} highest */
function drawObstacles(highest) {
  const glides = new Map(mapNow().glides.map((glide) => [glide.frame, glide]));
  for (const track of obstacles.values()) {
    const obstacle = track.at(player.time);
    if (!obstacle || obstacle.bottom > highest + FLOOR_REACH) continue;
    const glide = glides.get(obstacle.frame);
    pen.save();
    if (glide) carryPen(glide);
    drawOutlines(obstacle.outlines);
    pen.restore();
  }
}

function drawGround() {
  const highest = Number(ceiling.value);
  if (!shapes || shapes.state !== mapNow() || shapes.highest !== highest) {
    shapes = shapesOf(mapNow(), highest);
  }
  pen.save();
  pen.transform(view.scale, 0, 0, -view.scale, ...onScreen([0, 0, 0]));
  pen.lineWidth = 1 / view.scale;
  pen.strokeStyle = "#8794a6";
  shapes.bands.forEach(drawBand);
  for (const {glide, band} of shapes.decks) {
    pen.save();
    carryPen(glide);
    drawBand(band, HEIGHT_BANDS);
    pen.restore();
  }
  pen.fillStyle = pen.strokeStyle = colour("obstacle");
  drawObstacles(highest);
  pen.lineWidth = 2 / view.scale;
  pen.setLineDash([4 / view.scale, 3 / view.scale]);
  pen.strokeStyle = colour("link");
  pen.stroke(shapes.links.open);
  pen.strokeStyle = colour("closed");
  pen.stroke(shapes.links.closed);
  pen.restore();
}

/** @param {[number, number][]} points @param {string} ink @param {number} width */
function drawLine(points, ink, width) {
  pen.beginPath();
  for (const point of points) pen.lineTo(...point);
  pen.strokeStyle = ink;
  pen.lineWidth = width;
  pen.stroke();
}

/** @param {string} text @param {number} x @param {number} y @param {string} ink */
function drawLabel(text, x, y, ink) {
  pen.lineWidth = 3;
  pen.lineJoin = "round";
  pen.strokeStyle = "#12161c";
  pen.strokeText(text, x, y);
  pen.fillStyle = ink;
  pen.fillText(text, x, y);
}

/** @param {ShownAgent[]} shown */
function drawAgents(shown) {
  const inks = [colour("server"), colour("player")];
  for (const {id, facts, position, ahead} of shown) {
    const ink = inks[facts.owner ? 1 : 0];
    const [x, y] = onScreen(position);
    pen.globalAlpha = 0.45;
    drawLine([position, ...ahead].map(onScreen), ink, 1.5);
    const [edge] = onScreen([position[0] + facts.radius, position[1], position[2]]);
    const radius = facts.condition === 2 ? 0 : Math.abs(edge - x);
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fillStyle = ink;
    pen.fill();
    pen.globalAlpha = facts.condition === 2 ? 0.4 : 1;
    pen.beginPath();
    pen.arc(x, y, radius ? Math.max(2, Math.min(5, radius / 2)) : 5, 0, 2 * Math.PI);
    pen.fill();
    if (shown.length <= ROW_LIMIT) drawLabel(String(id), x + 8, y - 8, ink);
  }
  pen.globalAlpha = 1;
}

/** @param {number[]} metres @returns {number[]} */
function inMillimetres(metres) {
  return metres.map((value) => value * 1000);
}

/** @param {Verdict} verdict */
function drawMark({claimed, expected, to}) {
  const point = claimed || to;
  if (!point) return;
  const ink = colour(claimed ? "claimed" : "closed");
  const [x, y] = onScreen(inMillimetres(point));
  if (expected) {
    const centre = onScreen(inMillimetres(expected));
    pen.setLineDash([5, 4]);
    drawLine([centre, [x, y]], ink, 1.5);
    pen.setLineDash([]);
    pen.beginPath();
    pen.arc(...centre, 9, 0, 2 * Math.PI);
    pen.strokeStyle = colour("expected");
    pen.lineWidth = 2;
    pen.stroke();
    drawLabel("expected", centre[0] - 26, centre[1] + 24, colour("expected"));
  }
  drawLine([[x - 6, y - 6], [x + 6, y + 6]], ink, 3);
  drawLine([[x - 6, y + 6], [x + 6, y - 6]], ink, 3);
  drawLabel(claimed ? "claimed" : "refused", x - 22, y - 12, ink);
}

function drawScale() {
  const length = 10 ** Math.floor(Math.log10(150 / view.scale));
  const y = canvas.clientHeight - 10;
  drawLine([[16, y], [16 + length * view.scale, y]], colour("quiet"), 2);
  drawLabel(`${length / 1000} m`, 16, y - 6, colour("quiet"));
}

/** @param {number} time @returns {string} */
function clockText(time) {
  const whole = Math.round(time);
  return `${Math.floor(whole / 60000)}:${((whole % 60000) / 1000).toFixed(3).padStart(6, "0")}`;
}

/** @param {number[]} millimetres @returns {string} */
function pointText(millimetres) {
  return millimetres.map((value) => (value / 1000).toFixed(2)).join(", ");
}

/** @param {ShownAgent[]} shown */
function listAgents(shown) {
  const cut = shown.length > ROW_LIMIT ? `, the first ${ROW_LIMIT} listed` : "";
  say("agents-title", `Agents (${shown.length}${cut})`);
  byId("agents", HTMLElement).replaceChildren(...shown.slice(0, ROW_LIMIT).map((agent) => {
    const {owner, profile, condition} = agent.facts;
    const row = make("tr", "");
    row.append(make("td", String(agent.id)), make("td", owner ? `player ${owner}` : "server"),
      make("td", profile + CONDITIONS[condition]), make("td", pointText(agent.position)));
    return row;
  }));
}

/** @param {{min: number[], max: number[]}} box @param {number} margin In pixels. */
function frame({min, max}, margin) {
  view.x = (min[0] + max[0]) / 2;
  view.z = (min[2] + max[2]) / 2;
  view.scale = Math.min(Math.max(canvas.clientWidth - margin, 1) / Math.max(max[0] - min[0], 1),
    Math.max(canvas.clientHeight - margin, 1) / Math.max(max[2] - min[2], 1));
}

function draw() {
  if (view.fitted && (!shapes || shapes.state !== mapNow())) {
    frame(boundsOf(mapNow().grounds.map((index) => grounds[index])), 70);
  }
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px system-ui, sans-serif";
  const shown = agentsNow();
  drawGround();
  drawZones(shown);
  drawAgents(shown);
  for (const mark of marks) {
    const age = player.time - mark.time;
    if (mark === player.chosen || (age >= 0 && age < MARK_LIFETIME)) drawMark(mark.verdict);
  }
  drawScale();
  listAgents(shown);
  const doors = mapNow().closedDoors;
  say("doors", doors.length ? `Closed on ${mapNow().name}: ${doors.join(", ")}` : "");
  say("clock", `${clockText(player.time)} / ${clockText(match.to)}`);
  say("play", player.playing ? "Pause" : "Play");
  slider.value = String(player.time);
}

/** @param {number} time */
function seek(time) {
  player.time = Math.min(Math.max(time, match.from), match.to);
  draw();
}

/** @param {?Mark} mark @param {?HTMLElement} button */
function choose(mark, button) {
  for (const chosen of document.querySelectorAll("[aria-current]")) {
    chosen.removeAttribute("aria-current");
  }
  if (button) button.setAttribute("aria-current", "true");
  player.chosen = mark;
}

/** @param {Verdict} verdict */
function bringIntoView({expected, to}) {
  const point = expected || to;
  if (!point) return;
  const [x, y] = onScreen(inMillimetres(point));
  if (x > 0 && y > 0 && x < canvas.clientWidth && y < canvas.clientHeight) return;
  Object.assign(view, {x: point[0] * 1000, z: point[2] * 1000, fitted: false});
}

/** @param {string} listId @param {Mark} mark @param {HTMLElement[]} lines */
function listMark(listId, mark, lines) {
  const button = make("button", "");
  button.append(make("b", `${clockText(mark.time)}  ${mark.agent ? `agent ${mark.agent}` : ""}`),
    ...lines);
  button.addEventListener("click", () => {
    player.playing = false;
    choose(mark, button);
    bringIntoView(mark.verdict);
    history.replaceState(null, "", `#t=${mark.time / 1000}`);
    seek(mark.time);
  });
  byId(listId, HTMLElement).appendChild(make("li", "")).append(button);
  marks.push(mark);
}

/** @param {Finding} found */
function listViolation({time, agent, recorded, replayed}) {
  const verdict = replayed || recorded;
  if (!verdict || !verdict.claimed || !verdict.expected) return;
  const mark = {time: Math.round(time * 1000), agent, verdict};
  const lines = [
    make("span", `player ${verdict.player}, ${verdict.rule} rule`),
    make("span", `claimed ${pointText(inMillimetres(verdict.claimed))}`, "claimed"),
    make("span", `expected ${pointText(inMillimetres(verdict.expected))}`, "expected"),
  ];
  if (!recorded) lines.push(make("span", "Only in this replay", "closed"));
  if (!replayed) lines.push(make("span", "Recorded, but not in this replay", "closed"));
  listMark("violations", mark, lines);
  const tick = byId("ticks", HTMLElement).appendChild(make("i", ""));
  tick.style.left = `${(100 * (mark.time - match.from)) / Math.max(match.to - match.from, 1)}%`;
}

/** @param {string} name @param {number} count @returns {string} */
function listTitle(name, count) {
  return `${name} (${count}${count > LIST_LIMIT ? `, the first ${LIST_LIMIT} listed` : ""})`;
}

function describeMatch() {
  document.title = `${match.room} - navgate replay`;
  say("room", match.room);
  say("about", `Map ${match.map}, started ${match.started}, ${match.move_count} moves`);
  const notices = [];
  if (match.cut_short) notices.push(`The journal is cut short: ${match.cut_short}.`);
  if (match.other_config) notices.push("Replayed with another config.");
  if (match.change_count) notices.push(`Verdicts unlike those recorded: ${match.change_count}.`);
  say("notice", notices.join(" "));
  say("violations-title", listTitle("Violations", match.violations.length));
  match.violations.slice(0, LIST_LIMIT).forEach(listViolation);
  say("refusals-title", listTitle("Refusals", match.refusal_count));
  const counts = match.unstored.map((each) => `${each.count} from player ${each.player}`);
  if (counts.length) {
    say("unstored", `Requests that changed nothing and were only counted: ${counts.join(", ")}.`);
  }
  for (const refusal of match.refusals) {
    const mark = {time: Math.round(refusal.time * 1000), agent: refusal.agent, verdict: refusal};
    listMark("refusals", mark, [make("span", refusal.text)]);
  }
}

let pendingFrame = 0;

/** @param {number} before The time of the last frame. */
function playFrom(before) {
  cancelAnimationFrame(pendingFrame);
  pendingFrame = requestAnimationFrame((now) => {
    if (!player.playing) return;
    const speed = Number(byId("speed", HTMLSelectElement).value);
    const time = player.time + Math.max(now - before, 0) * speed;
    player.playing = time < match.to;
    seek(time);
    playFrom(now);
  });
}

function togglePlaying() {
  player.playing = !player.playing;
  choose(null, null);
  seek(player.playing && player.time >= match.to ? match.from : player.time);
  playFrom(performance.now());
}

function refit() {
  shapes = null;
  draw();
}

/** @param {WheelEvent} event */
function zoom(event) {
  event.preventDefault();
  const scale = Math.min(Math.max(view.scale * Math.exp(-event.deltaY / 500), 1e-6), 10);
  const shift = 1 / view.scale - 1 / scale;
  view.x += (event.offsetX - canvas.clientWidth / 2) * shift;
  view.z -= (event.offsetY - canvas.clientHeight / 2) * shift;
  Object.assign(view, {scale, fitted: false});
  draw();
}

/** @param {PointerEvent} event */
function pan(event) {
  if (!event.buttons) return;
  view.x -= event.movementX / view.scale;
  view.z += event.movementY / view.scale;
  view.fitted = false;
  draw();
}

function seekToAddress() {
  seek(1000 * Number(new URLSearchParams(location.hash.slice(1)).get("t")) || 0);
}

function connectControls() {
  Object.assign(slider, {min: match.from, max: match.to});
  Object.assign(ceiling, {min: heights.min[1], max: heights.max[1], value: heights.max[1]});
  slider.addEventListener("input", () => {
    choose(null, null);
    seek(Number(slider.value));
  });
  ceiling.addEventListener("input", draw);
  byId("play", HTMLElement).addEventListener("click", togglePlaying);
  canvas.addEventListener("wheel", zoom, {passive: false});
  canvas.addEventListener("pointermove", pan);
  canvas.addEventListener("dblclick", () => {
    view.fitted = true;
    refit();
  });
  addEventListener("hashchange", seekToAddress);
  new ResizeObserver(refit).observe(canvas);
}

readTimeline();
describeMatch();
connectControls();
seekToAddress();
