// The controls over and on the map: viewpoint, floors, zoom, and the picked agent.
import {element, make, onClick, setText, typedElement} from "./dom.js";
import {ZOOM_STEP} from "./keys.js";
import {viewpointKey} from "./sight.js";
import {countText, metresText} from "./words.js";
/** @import {Scene} from "./scene.js" */
/** @import {Viewer} from "./viewer.js" */

const NAMED_DOOR_LIMIT = 5;

/** @param {Viewer} viewer */
function connectViewpoint(viewer) {
  const choice = typedElement("viewpoint", HTMLSelectElement);
  for (const [kind, name] of [["team", "Team"], ["player", "Player"]]) {
    const options = viewer.sight.viewpoints.filter((viewpoint) => viewpoint.kind === kind)
      .map((viewpoint) => new Option(`${name} ${viewpoint.id}`, viewpointKey(viewpoint)));
    const group = Object.assign(make("optgroup", "", ...options), {label: `${name}s`});
    if (options.length) choice.append(group);
  }
  element("viewpoint-label").hidden = !viewer.sight.viewpoints.length;
  choice.addEventListener("change", () => viewer.seeAs(viewer.sight.find(choice.value)));
  let shown = "unset";
  viewer.listen(() => {
    if (shown !== viewpointKey(viewer.viewpoint)) {
      shown = choice.value = viewpointKey(viewer.viewpoint);
    }
  });
}

/** @param {Viewer} viewer */
function connectFloors(viewer) {
  const choice = typedElement("floor", HTMLSelectElement);
  /** @type {number[]} */
  let listed = [];
  let shown = -1;
  choice.addEventListener("change", () => viewer.showFloorsUpTo(Number(choice.value) - 1));
  viewer.listen(({terrain: {floors}, topFloor}) => {
    if (floors === listed && topFloor === shown) return;
    if (floors !== listed) {
      const options = floors.map((level, i) =>
        new Option(`${i + 1}, at ${metresText(level, 1)}`, String(i + 1)));
      choice.replaceChildren(...options.reverse());
    }
    element("floor-label").hidden = floors.length < 2;
    choice.value = String(topFloor + 1);
    [listed, shown] = [floors, topFloor];
  });
}

/** @param {Viewer} viewer @param {Scene} scene @returns {string} What the map leaves out. */
function statusText({viewpoint}, {match, time, agents, seen, topFloor, terrain}) {
  const above = agents.filter(({floor}) => floor > topFloor).length;
  const {closedDoors} = terrain.state;
  const notes = [];
  if (viewpoint?.kind === "player" && !match.players.get(viewpoint.id)?.at(time)?.connected) {
    notes.push("Not connected");
  } else if (seen) {
    notes.push(`Sees ${countText(seen.size)} of ${countText(agents.length)} agents`);
  }
  if (above) notes.push(`${countText(above)} agent${above > 1 ? "s" : ""} on hidden floors`);
  const more = closedDoors.length - NAMED_DOOR_LIMIT;
  const doors = closedDoors.slice(0, NAMED_DOOR_LIMIT).join(", ");
  if (doors) notes.push(`Closed: ${doors}${more > 0 ? ` and ${more} more` : ""}`);
  return notes.join(" · ");
}

/** @param {Viewer} viewer @param {Scene} scene */
function pickedText({agentId}, {picked, topFloor}) {
  if (!picked) return `Agent ${agentId}, not in the room`;
  return `Agent ${agentId}${picked.floor > topFloor ? `, on floor ${picked.floor + 1}` : ""}`;
}

/** @param {Viewer} viewer */
export function connectMapControls(viewer) {
  connectViewpoint(viewer);
  connectFloors(viewer);
  onClick("zoom-in", () => viewer.zoom(ZOOM_STEP));
  onClick("zoom-out", () => viewer.zoom(1 / ZOOM_STEP));
  onClick("fit", () => viewer.fit());
  onClick("follow", () => viewer.follow(!viewer.isFollowing));
  onClick("unpick", () => viewer.pick(0));
  viewer.listen((scene) => {
    setText(element("status"), statusText(viewer, scene));
    element("picked").hidden = !viewer.agentId;
    setText(element("picked-name"), pickedText(viewer, scene));
    element("follow").ariaPressed = String(viewer.isFollowing);
  });
}
