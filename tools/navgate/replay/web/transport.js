// The bar under the map: play, the clock, the timeline with its ticks, and the speed.
import {element, make, onClick, setText, typedElement} from "./dom.js";
import {clockText, parseClock} from "./words.js";
/** @import {Viewer} from "./viewer.js" */

const TICK_PLACES = 500;

/** @param {Viewer} viewer */
function addTicks({match: {data: {from, to, violations, refusals}}}) {
  for (const [kind, incidents] of Object.entries({refused: refusals, claimed: violations})) {
    const places = new Set(incidents.map(({time}) =>
      Math.round((TICK_PLACES * (time - from)) / Math.max(to - from, 1))));
    for (const place of places) {
      element("ticks").appendChild(make("i", kind)).style.left = `${(100 * place) / TICK_PLACES}%`;
    }
  }
}

/** @param {Viewer} viewer */
export function connectTransport(viewer) {
  const {from, to, unixTime} = viewer.match.data;
  const slider = Object.assign(typedElement("time", HTMLInputElement), {min: from, max: to});
  const clock = typedElement("clock", HTMLInputElement);
  const speed = typedElement("speed", HTMLSelectElement);
  addTicks(viewer);
  setText(element("length"), `/ ${clockText(to)}`);
  onClick("play", () => viewer.togglePlaying());
  slider.addEventListener("input", () => viewer.seek(slider.valueAsNumber));
  // A browser may bring back the last choice when the page is loaded again.
  speed.value = String(viewer.speed);
  speed.addEventListener("change", () => {
    viewer.speed = Number(speed.value);
  });
  clock.addEventListener("focus", () => {
    viewer.pause();
    clock.value = clockText(viewer.time);
    clock.select();
  });
  clock.addEventListener("change", () => {
    const time = parseClock(clock.value);
    if (!Number.isNaN(time)) viewer.seek(time);
    clock.value = clockText(viewer.time);
  });
  viewer.listen(({time}) => {
    if (document.activeElement !== clock) clock.value = clockText(time);
    slider.value = String(time);
    slider.ariaValueText = clockText(time);
    setText(element("play"), viewer.isPlaying ? "Pause" : "Play");
    setText(element("utc"), `${new Date(unixTime + time).toJSON()?.slice(11, 19) ?? "?"} UTC`);
  });
}
