// The map: paints each scene, and says what is at a pixel.
import {element, setText, typedElement} from "./dom.js";
import {drawAgents, markersOf} from "./draw_agents.js";
import {GroundPainter, drawLinks} from "./draw_ground.js";
import {drawIncidents} from "./draw_incidents.js";
import {drawDark, drawObstacles, drawZones} from "./draw_shapes.js";
import {Labels} from "./labels.js";
import {freshPen} from "./pen.js";
import {cheapest} from "./terrain.js";
/** @import {Point} from "./data" */
/** @import {Marker} from "./draw_agents.js" */
/** @import {Viewer} from "./viewer.js" */

// Controls that lie on the map.
const OVERLAYS = ["picked", "zoom", "ruler"];

export class MapView {
  canvas = typedElement("map", HTMLCanvasElement);
  #spare = document.createElement("canvas");
  #ground = new GroundPainter();
  /** @type {Marker[]} */
  #markers = [];
  #viewer;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
    this.#measure();
    viewer.listen(() => this.#paint());
    new ResizeObserver(() => {
      this.#measure();
      viewer.changed();
    }).observe(this.canvas);
  }

  #measure() {
    Object.assign(this.#viewer.camera,
      {width: this.canvas.clientWidth || 1, height: this.canvas.clientHeight || 1});
  }

  #paint() {
    const {camera, scene} = this.#viewer;
    this.#showScale();
    const pen = freshPen(this.canvas, camera.width, camera.height, devicePixelRatio);
    const labels = new Labels(camera.width, camera.height);
    for (const {offsetLeft, offsetTop, offsetWidth, offsetHeight} of OVERLAYS.map(element)) {
      labels.reserve([offsetLeft, offsetTop, offsetWidth, offsetHeight]);
    }
    this.#ground.draw(pen, camera, scene);
    drawZones(pen, camera, scene);
    drawObstacles(pen, camera, scene);
    drawLinks(pen, camera, scene);
    drawDark(pen, camera, scene, this.#spare);
    this.#markers = markersOf(camera, scene);
    drawAgents(pen, camera, scene, this.#markers, labels);
    drawIncidents(pen, this.#viewer, labels);
    labels.draw(pen);
  }

  #showScale() {
    const {scale} = this.#viewer.camera;
    const decade = 10 ** Math.floor(Math.log10(100 / scale));
    const length = decade * ([5, 2].find((times) => times * decade * scale <= 100) ?? 1);
    setText(element("scale"), `${length / 1000} m`);
    element("scale").style.width = `${Math.round(length * scale)}px`;
  }

  /** @param {number} x @param {number} y @param {number} reach @returns {number} An id, or 0. */
  agentAt(x, y, reach) {
    /** @param {Marker} marker */
    const gapTo = (marker) => Math.hypot(marker.x - x, marker.y - y);
    const near = this.#markers.filter((marker) => gapTo(marker) <= Math.max(reach, marker.body));
    return cheapest(near.reverse(), gapTo)?.agent.id ?? 0;
  }

  /** @param {number} x @param {number} y @returns {Point | null} On the highest floor shown. */
  groundAt(x, y) {
    const {camera, scene} = this.#viewer;
    const point = camera.toWorld(x, y);
    const shown = scene.terrain.layersAt(point).filter(({floor}) => floor <= scene.topFloor);
    const top = cheapest(shown, ({height}) => -height);
    return top ? [point[0], top.height, point[2]] : null;
  }
}
