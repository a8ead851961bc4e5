// The mouse and fingers on the map: drag, wheel, pinch, and a click or tap to pick.
import {element, setText} from "./dom.js";
import {pointText} from "./words.js";
/** @import {MapView} from "./map_view.js" */
/** @import {Viewer} from "./viewer.js" */

// Pixels: how far a tap may slip, and how near an agent it must be.
const TAP_SLIP = 6;
const MOUSE_REACH = 12;
const FINGER_REACH = 24;

/** @param {Map<number, number[]>} pointers */
function gripOf(pointers) {
  const [a, b = a] = pointers.values();
  return {x: (a[0] + b[0]) / 2, y: (a[1] + b[1]) / 2, spread: Math.hypot(a[0] - b[0], a[1] - b[1])};
}

/** @param {Viewer} viewer @param {MapView} map @param {() => void} onPicked */
export function connectGestures(viewer, map, onPicked) {
  const {canvas} = map;
  /** @type {Map<number, number[]>} */
  const pointers = new Map();
  let isDragging = false;

  /** @param {PointerEvent} event */
  const agentUnder = ({offsetX, offsetY, pointerType}) =>
    map.agentAt(offsetX, offsetY, pointerType === "touch" ? FINGER_REACH : MOUSE_REACH);

  /** @param {PointerEvent} event */
  const hover = (event) => {
    const point = map.groundAt(event.offsetX, event.offsetY);
    setText(element("pointer"), point ? pointText(point) : "");
    canvas.style.cursor = agentUnder(event) ? "pointer" : "";
  };

  /** @param {PointerEvent} event */
  const drag = ({pointerId, offsetX, offsetY}) => {
    const before = gripOf(pointers);
    isDragging ||= Math.hypot(offsetX - before.x, offsetY - before.y) > TAP_SLIP;
    if (!isDragging) return;
    const after = gripOf(pointers.set(pointerId, [offsetX, offsetY]));
    if (before.spread && after.spread) {
      viewer.zoom(after.spread / before.spread, before.x, before.y);
    }
    // A pinch goes on following.
    if (pointers.size === 1 || !viewer.isFollowing) {
      viewer.pan(after.x - before.x, after.y - before.y);
    }
  };

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    isDragging = pointers.size > 1;
  });
  canvas.addEventListener("pointermove", (event) =>
    (pointers.has(event.pointerId) ? drag : hover)(event));
  canvas.addEventListener("pointerup", (event) => {
    if (!pointers.delete(event.pointerId) || isDragging) return;
    hover(event);
    viewer.pick(agentUnder(event));
    if (viewer.agentId) onPicked();
  });
  canvas.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  canvas.addEventListener("dblclick", (event) => {
    if (viewer.agentId) viewer.follow(true);
    else viewer.zoom(2, event.offsetX, event.offsetY);
  });
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    // A pinch on a touchpad comes as a slow wheel with the control key.
    const factor = Math.exp(-event.deltaY / (event.ctrlKey ? 150 : 500));
    viewer.zoom(factor, event.offsetX, event.offsetY);
  }, {passive: false});
}
