// What the reader has chosen, and everything that can change it. Listeners hear once a frame.
import {Camera} from "./camera.js";
import {boxAround, clamp, raised} from "./geometry.js";
import {composeScene} from "./scene.js";
/** @import {Refusal, Violation} from "./data" */
/** @import {Match} from "./match.js" */
/** @import {Scene} from "./scene.js" */
/** @import {Sight, Viewpoint} from "./sight.js" */

/** @typedef {Violation | Refusal} Incident */

export const LEAD_UP_MS = 3000;
const INCIDENT_SPAN = 14000;
// Pixels from the map's top and bottom in which a control may hide a position.
const CONTROLS_DEPTH = 70;
const FOLLOWING_SPAN = 40000;

export class Viewer {
  camera = new Camera();
  isPlaying = false;
  speed = 1;
  topFloor = Infinity;
  isFollowing = false;
  /** @type {Viewpoint | null} */
  viewpoint = null;
  /** @type {Incident | null} */
  incident = null;
  /** @type {((scene: Scene) => void)[]} */
  #listeners = [];
  #isDue = false;
  #lastFrame = 0;
  #stopTime = 0;

  /** @param {Match} match @param {Sight} sight */
  constructor(match, sight) {
    this.match = match;
    this.sight = sight;
    this.time = match.data.from;
    /** The picked agent, or 0. */
    this.agentId = match.data.agent;
    /** @type {Incident[]} */
    this.incidents = [...match.data.violations, ...match.data.refusals];
    this.incidents.sort((a, b) => a.time - b.time);
    this.scene = composeScene(this);
  }

  /** @param {(scene: Scene) => void} listener */
  listen(listener) {
    this.#listeners.push(listener);
  }

  changed() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      if (this.isPlaying) this.#advance();
      this.refresh();
    });
  }

  #advance() {
    const now = performance.now();
    this.time = Math.min(this.time + (now - this.#lastFrame) * this.speed, this.#stopTime);
    this.#lastFrame = now;
    this.isPlaying = this.time < this.#stopTime;
    if (this.isPlaying) this.changed();
  }

  /** Without waiting for the next frame. */
  refresh() {
    const scene = this.scene = composeScene(this);
    if (this.isFollowing && scene.picked) {
      this.camera.lookAt(scene.picked.position[0], scene.picked.position[2]);
    } else if (this.camera.isFitted) {
      this.camera.frame(this.match.extentAt(this.time), 0.9);
      this.camera.isFitted = true;
    }
    for (const listener of this.#listeners) listener(scene);
  }

  /** @param {number} time */
  seek(time) {
    this.time = clamp(Math.round(time), this.match.data.from, this.match.data.to);
    this.#stopTime = this.match.data.to;
    this.changed();
  }

  /** @param {number} from @param {number} to */
  play(from, to = this.match.data.to) {
    this.seek(from);
    this.isPlaying = true;
    this.#stopTime = to;
    this.#lastFrame = performance.now();
  }

  pause() {
    this.isPlaying = false;
    this.seek(this.time);
  }

  togglePlaying() {
    if (this.isPlaying) this.pause();
    else this.play(this.time < this.match.data.to ? this.time : 0);
  }

  /** @param {number} floor */
  showFloorsUpTo(floor) {
    this.isFollowing = false;
    this.topFloor = floor >= this.scene.terrain.floors.length - 1 ? Infinity : Math.max(floor, 0);
    this.changed();
  }

  /** @param {Viewpoint | null} viewpoint */
  seeAs(viewpoint) {
    this.viewpoint = viewpoint;
    this.changed();
  }

  /** @param {number} id 0 picks none. */
  pick(id) {
    this.agentId = id;
    this.isFollowing &&= id !== 0;
    this.changed();
  }

  /** @param {number} id Picks it, and brings it into view. */
  reveal(id) {
    this.pick(id);
    const {picked} = composeScene(this);
    if (!picked) return;
    const [x, , z] = picked.position;
    if (!this.camera.shows(picked.position, -20)) this.camera.lookAt(x, z);
    if (picked.floor > this.topFloor) this.showFloorsUpTo(picked.floor);
  }

  /** @param {boolean} follows Floors over a followed agent are hidden as it goes under them. */
  follow(follows) {
    const {camera} = this;
    this.isFollowing = follows && this.agentId !== 0;
    if (this.isFollowing) {
      this.topFloor = Infinity;
      camera.lookAt(camera.x, camera.z, Math.min(camera.span, FOLLOWING_SPAN));
    }
    this.changed();
  }

  /** @param {number} right @param {number} down */
  pan(right, down) {
    this.isFollowing = false;
    this.camera.pan(right, down);
    this.changed();
  }

  /** @param {number} factor @param {number} [x] @param {number} [y] */
  zoom(factor, x, y) {
    this.camera.zoom(factor, x, y);
    this.changed();
  }

  fit() {
    this.isFollowing = false;
    this.camera.isFitted = true;
    this.changed();
  }

  /** @param {Incident | null} incident Goes to its time, its agent, its place and its floor. */
  choose(incident) {
    this.incident = incident;
    this.changed();
    if (!incident) return;
    Object.assign(this, {isPlaying: false, isFollowing: false, agentId: incident.agent});
    this.seek(incident.time);
    const {picked, terrain} = this.scene = composeScene(this);
    const points = ("rule" in incident ? [incident.claimed, incident.expected] : [picked?.position])
      .flatMap((point) => point ? [raised(point, -(picked?.facts.baseOffset ?? 0))] : []);
    if ("reason" in incident && incident.point) points.push(incident.point);
    if (!points.length) return;
    const clearShare = clamp(1 - 2 * CONTROLS_DEPTH / this.camera.height, 0.2, 0.5);
    this.camera.frame(boxAround(points), clearShare, INCIDENT_SPAN);
    const floors = points.map((point) => terrain.floorAt(point));
    const isCovered = points.some((point, i) => terrain.isCovered(point, floors[i], Infinity));
    this.showFloorsUpTo(isCovered ? Math.max(...floors) : Infinity);
  }

  /** @param {1 | -1} direction */
  chooseNext(direction) {
    const {incidents, incident, time} = this;
    const later = incidents.filter((each) => (each.time - time) * direction >= 0);
    const next = incident?.time === time ? incidents[incidents.indexOf(incident) + direction] :
      later.at(direction > 0 ? 0 : -1);
    if (next) this.choose(next);
  }
}
