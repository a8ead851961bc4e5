// Draws the floors, the closed doors, the gliding parts and the links.
import {between, boxAround} from "./geometry.js";
import {HEIGHT_BANDS, INKS, groundInk} from "./palette.js";
import {freshPen, penInWorld, strokeLines} from "./pen.js";
/** @import {Camera} from "./camera.js" */
/** @import {Ground, Polygon} from "./ground.js" */
/** @import {Pen} from "./pen.js" */
/** @import {Scene} from "./scene.js" */
/** @import {Terrain} from "./terrain.js" */

/** @typedef {{bands: Path2D[], doors: Path2D, walls: Path2D}} FloorPaths */

// Pixels round the view that are painted too, so that following an agent seldom paints again.
const PICTURE_MARGIN = 120;

/** @param {Ground} ground @returns {number[]} The heights of the darkest and lightest band. */
export function shadedHeights({heights: [low, high]}) {
  return [low, Math.max(high, low + 3000)];
}

/** @param {Path2D} fill @param {Path2D} outline @param {Polygon} polygon */
function tracePolygon(fill, outline, {corners, walls}) {
  fill.moveTo(corners[0][0], corners[0][2]);
  corners.forEach(([x, , z], i) => {
    const next = corners[(i + 1) % corners.length];
    fill.lineTo(next[0], next[2]);
    if (!walls[i]) return;
    outline.moveTo(x, z);
    outline.lineTo(next[0], next[2]);
  });
}

/** @param {Terrain} terrain @param {Polygon[]} polygons @returns {FloorPaths[]} */
function traceFloors({base, floors, absentRegions, state}, polygons) {
  const paths = floors.map(() => ({
    bands: Array.from({length: HEIGHT_BANDS}, () => new Path2D()),
    doors: new Path2D(),
    walls: new Path2D(),
  }));
  const closed = new Set(state.closedRegions);
  const [low, high] = shadedHeights(base);
  for (const polygon of polygons.filter(({region}) => !absentRegions.has(region))) {
    const {bands, doors, walls} = paths[polygon.floor];
    const band = Math.floor(((polygon.centre[1] - low) / (high - low)) * HEIGHT_BANDS);
    const fill = closed.has(polygon.region) ? doors : bands[band] ?? bands.at(band < 0 ? 0 : -1);
    tracePolygon(fill, walls, polygon);
  }
  return paths;
}

/** @param {Pen} pen @param {FloorPaths} floor @param {boolean} castsShadow */
function paintFloor(pen, {bands, doors, walls}, castsShadow) {
  if (castsShadow) {
    pen.save();
    Object.assign(pen, {strokeStyle: "#0006", lineWidth: pen.lineWidth * 8, lineCap: "round"});
    pen.stroke(walls);
    pen.restore();
  }
  bands.forEach((band, i) => {
    pen.fillStyle = groundInk(i);
    pen.fill(band);
  });
  pen.fillStyle = INKS.door;
  pen.fill(doors);
  pen.strokeStyle = INKS.wall;
  pen.stroke(walls);
}

/** Keeps the paths of the map's own ground, and a picture of all that stands still. */
export class GroundPainter {
  #canvas = document.createElement("canvas");
  /** @type {{base: Ground, regions: string, floors: FloorPaths[]} | null} */
  #traced = null;
  /** @type {{terrain: Terrain, view: string, centre: number[]} | null} */
  #pictured = null;
  /** @type {WeakMap<Terrain, ReturnType<typeof traceDecks>>} */
  #decks = new WeakMap();

  /** @param {Terrain} terrain */
  #baseFloors(terrain) {
    const {base, absentRegions, state} = terrain;
    const regions = new Set(base.polygons.map(({region}) => region));
    const key = [[...absentRegions], state.closedRegions]
      .map((some) => some.filter((region) => regions.has(region))).join(";");
    if (this.#traced?.base !== base || this.#traced.regions !== key) {
      this.#traced = {base, regions: key, floors: traceFloors(terrain, base.polygons)};
    }
    return this.#traced.floors;
  }

  /** @param {Camera} camera @param {Scene} scene */
  #paintPicture(camera, {terrain, topFloor}) {
    const pen = freshPen(this.#canvas, camera.width + 2 * PICTURE_MARGIN,
      camera.height + 2 * PICTURE_MARGIN, devicePixelRatio);
    pen.lineCap = "butt";
    pen.translate(PICTURE_MARGIN, PICTURE_MARGIN);
    penInWorld(pen, camera);
    const patched = traceFloors(terrain, terrain.patch?.polygons ?? []);
    this.#baseFloors(terrain).slice(0, topFloor + 1).forEach((floor, i) => {
      paintFloor(pen, floor, i > 0);
      paintFloor(pen, patched[i], false);
    });
  }

  /** @param {Pen} pen @param {Camera} camera @param {Scene} scene */
  draw(pen, camera, scene) {
    const {terrain, topFloor} = scene;
    const view = String([camera.span, camera.width, camera.height, devicePixelRatio, topFloor]);
    const offsetOf = (/** @type {number[]} */ centre) =>
      [(centre[0] - camera.x) * camera.scale, (camera.z - centre[1]) * camera.scale];
    if (this.#pictured?.terrain !== terrain || this.#pictured.view !== view ||
        offsetOf(this.#pictured.centre).some((pixels) => Math.abs(pixels) > PICTURE_MARGIN)) {
      this.#paintPicture(camera, scene);
      this.#pictured = {terrain, view, centre: [camera.x, camera.z]};
    }
    const [left, top] = offsetOf(this.#pictured.centre)
      .map((pixels) => Math.round((pixels - PICTURE_MARGIN) * devicePixelRatio));
    pen.save();
    pen.resetTransform();
    pen.drawImage(this.#canvas, left, top);
    pen.restore();
    const decks = this.#decks.get(terrain) ?? traceDecks(terrain);
    this.#decks.set(terrain, decks);
    for (const deck of decks) drawDeck(pen, camera, scene, deck);
  }
}

/** @param {Terrain} terrain */
function traceDecks({base, patch, state}) {
  return state.glides.map(({frame, regions}) => {
    const own = new Set(regions.filter((region) => !state.goneRegions.includes(region)));
    const polygons = [base, patch]
      .flatMap((ground) => ground?.polygons.filter(({region}) => own.has(region)) ?? []);
    const [fill, walls] = [new Path2D(), new Path2D()];
    for (const polygon of polygons) tracePolygon(fill, walls, polygon);
    const {min, max} = boxAround(polygons.flatMap(({corners}) => corners));
    const [x, , z] = between(min, max, 0.5);
    return {frame, fill, walls, foot: [x, min[1], z]};
  }).filter(({foot}) => Number.isFinite(foot[1]));
}

/**
 * @param {Pen} pen @param {Camera} camera @param {Scene} scene
 * @param {ReturnType<typeof traceDecks>[0]} deck
 */
function drawDeck(pen, camera, {terrain, carriers, topFloor}, {frame, fill, walls, foot}) {
  const carry = carriers.get(frame);
  if (!carry || terrain.floorAt(carry(foot)) > topFloor) return;
  pen.save();
  penInWorld(pen, camera, carry, foot[1]);
  Object.assign(pen, {fillStyle: INKS.deck, strokeStyle: INKS.text});
  pen.fill(fill);
  pen.stroke(walls);
  pen.restore();
}

/** @param {Pen} pen @param {Camera} camera @param {number[][]} ends Points at the second. */
function fillArrowhead(pen, camera, ends) {
  const [[fromX, fromY], [x, y]] = ends.map((end) => camera.toScreen(end));
  if (Math.hypot(x - fromX, y - fromY) < 16) return;
  const angle = Math.atan2(fromY - y, fromX - x);
  pen.beginPath();
  pen.moveTo(x, y);
  for (const side of [angle - 0.45, angle + 0.45]) {
    pen.lineTo(x + 9 * Math.cos(side), y + 9 * Math.sin(side));
  }
  pen.fill();
}

/** @param {Pen} pen @param {Camera} camera @param {Scene} scene */
export function drawLinks(pen, camera, {terrain, topFloor}) {
  const adrift = new Set(terrain.state.glides.flatMap((glide) => glide.links));
  const closed = new Set(terrain.state.closedLinks);
  const showsAll = topFloor === terrain.floors.length - 1;
  const shown = terrain.links.filter(({id, start, end}) => !adrift.has(id) &&
    (showsAll || Math.max(terrain.floorAt(start), terrain.floorAt(end)) <= topFloor));
  for (const isClosed of [false, true]) {
    const links = shown.filter(({id}) => closed.has(id) === isClosed);
    const ink = pen.fillStyle = isClosed ? INKS.door : INKS.link;
    strokeLines(pen, camera, links.map(({start, end}) => [start, end]),
      {ink, width: 2, dashes: [1, 4]});
    for (const {start, end, oneWay} of links) if (oneWay) fillArrowhead(pen, camera, [start, end]);
  }
}
