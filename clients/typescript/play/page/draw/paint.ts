// Small helpers for a canvas whose unit is the metre, with X across and Z down.
import type { Vector } from 'navgate';
import { BLUE, RED } from '../../rules.js';

export type Pen = CanvasRenderingContext2D;
export type Paint = string | CanvasGradient;

/** Part of the ground, from its north-west corner. */
export interface Area {
  readonly x: number;
  readonly z: number;
  readonly width: number;
  readonly length: number;
}

export interface Colours {
  readonly light: string;
  readonly main: string;
  readonly dark: string;
}

export const TURN = 2 * Math.PI;
export const GOLD = '#f3c969';
export const SHADOW = '#06101a55';

export function coloursOf(team: number): Colours {
  if (team === BLUE) return { light: '#c4e7ff', main: '#3d9df5', dark: '#1c4f9c' };
  if (team === RED) return { light: '#ffd3c7', main: '#f5563f', dark: '#97222b' };
  return { light: '#cdbcf0', main: '#7d6aa8', dark: '#42375f' };
}

export function penOf(canvas: HTMLCanvasElement, isOpaque = false): Pen {
  const pen = canvas.getContext('2d', { alpha: !isOpaque });
  if (!pen) throw new Error('This browser cannot draw on a canvas.');
  return pen;
}

/** From 0 up to 1, and always the same for the same numbers, so that scenery stays put. */
export function noise(a: number, b: number, c = 0): number {
  const wave = Math.sin(a * 127.1 + b * 311.7 + c * 74.7) * 43758.5453;
  return wave - Math.floor(wave);
}

export const grown = ({ x, z, width, length }: Area, by: number): Area => ({
  x: x - by,
  z: z - by,
  width: width + 2 * by,
  length: length + 2 * by,
});

export const around = ({ x, z }: Vector, width: number, length = width): Area => ({
  x: x - width / 2,
  z: z - length / 2,
  width,
  length,
});

export const overlaps = (a: Area, b: Area): boolean =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.z < b.z + b.length && b.z < a.z + a.length;

export const contains = (area: Area, x: number, z: number): boolean => overlaps(area, { x, z, width: 0, length: 0 });

/** Visits one scattered point in each cell of a grid that is fixed to the world, from north to south. */
export function scatter(area: Area, spacing: number, visit: (x: number, z: number, luck: number) => void): void {
  for (let row = Math.floor(area.z / spacing); row * spacing < area.z + area.length; row++) {
    for (let column = Math.floor(area.x / spacing); column * spacing < area.x + area.width; column++) {
      const [x, z] = [(column + noise(column, row, 1)) * spacing, (row + noise(column, row, 2)) * spacing];
      visit(x, z, noise(column, row, spacing));
    }
  }
}

export function oval(pen: Pen, paint: Paint, x: number, y: number, across: number, down = across): void {
  pen.fillStyle = paint;
  pen.beginPath();
  pen.ellipse(x, y, across, down, 0, 0, TURN);
  pen.fill();
}

export function ring(
  pen: Pen,
  paint: Paint,
  thickness: number,
  x: number,
  y: number,
  across: number,
  down = across,
): void {
  [pen.strokeStyle, pen.lineWidth] = [paint, thickness];
  pen.beginPath();
  pen.ellipse(x, y, across, down, 0, 0, TURN);
  pen.stroke();
}

export function slab(pen: Pen, paint: Paint, { x, z, width, length }: Area, rounding = 0): void {
  pen.fillStyle = paint;
  pen.beginPath();
  pen.roundRect(x, z, width, length, rounding);
  pen.fill();
}

function trace(pen: Pen, coordinates: readonly number[]): void {
  pen.beginPath();
  for (let at = 0; at < coordinates.length; at += 2) pen.lineTo(coordinates[at] ?? 0, coordinates[at + 1] ?? 0);
}

/** The coordinates are x, y, x, y and so on. */
export function shape(pen: Pen, paint: Paint, coordinates: readonly number[]): void {
  pen.fillStyle = paint;
  trace(pen, coordinates);
  pen.fill();
}

export function line(pen: Pen, paint: Paint, thickness: number, coordinates: readonly number[]): void {
  [pen.strokeStyle, pen.lineWidth, pen.lineCap, pen.lineJoin] = [paint, thickness, 'round', 'round'];
  trace(pen, coordinates);
  pen.stroke();
}

export const coordinatesOf = (points: readonly Vector[]): number[] => points.flatMap(({ x, z }) => [x, z]);

/** @param colour Six hex digits after a #. */
export function glow(pen: Pen, colour: string, x: number, y: number, radius: number, strength = '88'): void {
  const gradient = pen.createRadialGradient(x, y, 0, x, y, radius);
  gradient.addColorStop(0, colour + strength);
  gradient.addColorStop(1, `${colour}00`);
  oval(pen, gradient, x, y, radius);
}

/** Text of a fixed size on the screen, whatever the zoom. */
export function label(pen: Pen, text: string, colour: string, x: number, y: number, pixels = 12): void {
  const size = devicePixelRatio / pen.getTransform().a;
  pen.save();
  pen.translate(x, y);
  pen.scale(size, size);
  pen.font = `700 ${pixels}px ${getComputedStyle(document.body).fontFamily}`;
  [pen.textAlign, pen.lineJoin, pen.lineWidth, pen.strokeStyle, pen.fillStyle] = [
    'center',
    'round',
    3.5,
    '#0c1420',
    colour,
  ];
  pen.strokeText(text, 0, 0);
  pen.fillText(text, 0, 0);
  pen.restore();
}
