// The keyboard. index.html lists these keys for the reader.
import {typedElement} from "./dom.js";
/** @import {Viewer} from "./viewer.js" */

const PAN_PIXELS = 60;
export const ZOOM_STEP = 1.5;

/** @param {Viewer} viewer @param {1 | -1} direction */
function pickNextAgent(viewer, direction) {
  const ids = viewer.scene.agents.map(({id}) => id);
  if (direction < 0) ids.reverse();
  viewer.reveal(ids.find((id) => (id - viewer.agentId) * direction > 0) ?? ids[0] ?? 0);
}

/** @param {Viewer} viewer @param {boolean} shifted @returns {Record<string, () => void>} */
function commonKeys(viewer, shifted) {
  /** @param {number} time */
  const skip = (time) => () => viewer.seek(viewer.time + time);
  /** @param {number} time */
  const step = (time) => () => {
    viewer.pause();
    viewer.seek(viewer.time + time);
  };
  return {
    " ": () => viewer.togglePlaying(),
    "ArrowLeft": skip(shifted ? -10000 : -1000),
    "ArrowRight": skip(shifted ? 10000 : 1000),
    ",": step(-100),
    ".": step(100),
    "n": () => viewer.chooseNext(1),
    "p": () => viewer.chooseNext(-1),
    "a": () => pickNextAgent(viewer, shifted ? -1 : 1),
    "f": () => viewer.follow(!viewer.isFollowing),
    "+": () => viewer.zoom(ZOOM_STEP),
    "=": () => viewer.zoom(ZOOM_STEP),
    "-": () => viewer.zoom(1 / ZOOM_STEP),
    "0": () => viewer.fit(),
    "[": () => viewer.showFloorsUpTo(viewer.scene.topFloor - 1),
    "]": () => viewer.showFloorsUpTo(viewer.scene.topFloor + 1),
    "Escape": () => {
      viewer.choose(null);
      viewer.pick(0);
    },
    "?": () => typedElement("help", HTMLDialogElement).showModal(),
  };
}

/** @param {Viewer} viewer @param {boolean} shifted @returns {Record<string, () => void>} */
function timelineKeys(viewer, shifted) {
  const {ArrowLeft, ArrowRight} = commonKeys(viewer, shifted);
  return {
    ArrowDown: ArrowLeft,
    ArrowUp: ArrowRight,
    PageDown: () => viewer.seek(viewer.time - 60000),
    PageUp: () => viewer.seek(viewer.time + 60000),
  };
}

/** @param {Viewer} viewer @param {boolean} shifted @returns {Record<string, () => void>} */
function mapKeys(viewer, shifted) {
  const pixels = shifted ? 4 * PAN_PIXELS : PAN_PIXELS;
  return {
    ArrowLeft: () => viewer.pan(pixels, 0),
    ArrowRight: () => viewer.pan(-pixels, 0),
    ArrowUp: () => viewer.pan(0, pixels),
    ArrowDown: () => viewer.pan(0, -pixels),
    Home: () => viewer.seek(0),
    End: () => viewer.seek(Infinity),
  };
}

// By the id of the element that has the focus.
const OWN_KEYS = new Map([["map", mapKeys], ["time", timelineKeys]]);

/** @param {Viewer} viewer */
export function connectKeys(viewer) {
  addEventListener("keydown", (event) => {
    const target = /** @type {Element} */ (event.target);
    // Some keyboards type a bracket with AltGr, which comes as control and alt.
    const isShortcut = event.metaKey || event.ctrlKey !== event.altKey;
    const takesKey = target.closest("dialog, select, input[type=text], input[type=search]") ||
      (event.key === " " && target.closest("button, input[type=checkbox]"));
    if (isShortcut || takesKey) return;
    const ownKeys = OWN_KEYS.get(target.id)?.(viewer, event.shiftKey);
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const action = {...commonKeys(viewer, event.shiftKey), ...ownKeys}[key];
    if (!action) return;
    event.preventDefault();
    action();
  });
}
