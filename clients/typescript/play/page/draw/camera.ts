import { type Vector, vector } from 'navgate';
import { ground, MAP } from '../../rules.js';
import type { Area, Pen } from './paint.js';

/** The side of a square with as much ground as the screen shows, in metres. */
const FIELD_OF_VIEW = 40;
const LEAST_ZOOM = 15;
const FOLLOW_TIME = 0.14;

/** Which ground the field's canvas shows. */
export class Camera {
  /** Pixels of the canvas to the metre. It is whole, so that the terrain's tiles meet exactly. */
  zoom = LEAST_ZOOM;
  private centre: Vector | undefined;

  constructor(private readonly canvas: HTMLCanvasElement) {}

  /** Its corner is on a whole pixel. */
  get view(): Area {
    const { width, height } = this.canvas;
    const { x, z } = this.centre ?? ground(MAP.length / 2, MAP.middle);
    return {
      x: Math.round(x * this.zoom - width / 2) / this.zoom,
      z: Math.round(z * this.zoom - height / 2) / this.zoom,
      width: width / this.zoom,
      length: height / this.zoom,
    };
  }

  /** From CSS pixels within the canvas. */
  toWorld(x: number, y: number): Vector {
    const { view, canvas } = this;
    return ground(view.x + (x / canvas.clientWidth) * view.width, view.z + (y / canvas.clientHeight) * view.length);
  }

  follow(target: Vector, elapsed: number): void {
    this.centre = vector.lerp(target, this.centre ?? target, Math.exp(-elapsed / FOLLOW_TIME));
  }

  /** Fits the canvas to the window, and makes the pen draw in metres. */
  aim(pen: Pen): void {
    const { canvas } = this;
    const { clientWidth, clientHeight } = canvas;
    const [width, height] = [Math.round(clientWidth * devicePixelRatio), Math.round(clientHeight * devicePixelRatio)];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const cssZoom = Math.max(LEAST_ZOOM, Math.sqrt(clientWidth * clientHeight) / FIELD_OF_VIEW);
    this.zoom = Math.round(cssZoom * devicePixelRatio);
    pen.setTransform(this.zoom, 0, 0, this.zoom, -this.view.x * this.zoom, -this.view.z * this.zoom);
  }
}
