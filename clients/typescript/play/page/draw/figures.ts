// How each kind of agent looks. Each is drawn with its feet at the origin, and up is -Y.
import { type GameAgent, type GameObstacle, type Vector, vector } from 'navgate';
import { type Kind, kindOf, teamOf } from '../../rules.js';
import {
  type Colours,
  coloursOf,
  coordinatesOf,
  glow,
  GOLD,
  line,
  oval,
  type Pen,
  ring,
  SHADOW,
  shape,
  slab,
} from './paint.js';

interface Stance {
  readonly colours: Colours;
  readonly facing: Vector;
  /** Swings from -1 to 1 while it walks. */
  readonly stride: number;
  readonly time: number;
}

const INK = '#17202f';
const STEEL = '#dde5ee';
const WALL_HEIGHT = 1.5;

/** Of each kind's figure, in metres. */
export const HEIGHTS: Record<Kind, number> = { hero: 3, minion: 1.6, wolf: 1.4, tower: 6, core: 6.4 };

function drawCrystal(pen: Pen, { light, main, dark }: Colours, y: number, size: number): void {
  const half = size * 0.6;
  glow(pen, main, 0, y, size * 2.8);
  shape(pen, main, [0, y - size, half, y, 0, y + size, -half, y]);
  shape(pen, light, [0, y - size, -half * 0.15, y + size * 0.15, -half, y]);
  shape(pen, dark, [0, y + size, -half * 0.15, y + size * 0.15, half, y]);
}

function drawFeet(pen: Pen, stride: number, apart: number): void {
  for (const side of [-1, 1]) oval(pen, INK, side * apart, -0.06 - 0.1 * Math.max(0, side * stride), apart * 0.8, 0.12);
  pen.translate(0, -0.07 * Math.abs(stride));
}

function drawHero(pen: Pen, { colours, facing, stride }: Stance): void {
  const look = facing.x * 0.14;
  const hand = facing.x < 0 ? -0.8 : 0.8;
  const hem = -facing.x * 0.15 * Math.abs(stride);
  oval(pen, `${colours.main}44`, 0, 0, 1.05, 0.62);
  ring(pen, colours.light, 0.09, 0, 0, 1.05, 0.62);
  drawFeet(pen, stride, 0.24);
  shape(pen, colours.dark, [-0.68 + hem, -0.2, 0, -0.08, 0.68 + hem, -0.2, 0.38, -1.5, -0.38, -1.5]);
  shape(pen, colours.main, [-0.56 + hem, -0.22, 0.2 + hem, -0.14, 0.24, -1.5, -0.34, -1.5]);
  line(pen, GOLD, 0.1, [-0.44, -0.82, 0.46, -0.82]);
  oval(pen, '#f6d2ae', look / 2, -1.62, 0.4);
  if (facing.z > -0.7) for (const side of [-1, 1]) oval(pen, INK, look * 1.3 + side * 0.14, -1.56, 0.05, 0.075);
  oval(pen, colours.dark, 0, -1.88, 0.74, 0.2);
  shape(pen, colours.main, [-0.42, -1.9, 0.42, -1.9, 0.14 - look, -2.5, -look * 3.5, -2.85, -0.2 - look, -2.4]);
  line(pen, GOLD, 0.1, [-0.38, -1.97, 0.38, -1.97]);
  line(pen, '#6b4a2f', 0.11, [hand, -0.1, hand, -1.9]);
  oval(pen, '#f6d2ae', hand * 0.92, -1.05, 0.14);
  glow(pen, colours.light, hand, -2.05, 0.7, 'bb');
  oval(pen, '#fff', hand, -2.05, 0.17);
}

function drawMinion(pen: Pen, { colours, facing, stride }: Stance): void {
  const side = facing.x < 0 ? -1 : 1;
  drawFeet(pen, stride, 0.17);
  line(pen, '#6b4a2f', 0.07, [-side * 0.42, -0.15, -side * 0.42, -1.3]);
  shape(pen, STEEL, [-side * 0.42 - 0.1, -1.25, -side * 0.42 + 0.1, -1.25, -side * 0.42, -1.6]);
  slab(pen, colours.main, { x: -0.36, z: -0.85, width: 0.72, length: 0.72 }, 0.22);
  oval(pen, STEEL, 0, -0.98, 0.33, 0.31);
  line(pen, INK, 0.09, [facing.x * 0.1 - 0.13, -0.95, facing.x * 0.1 + 0.13, -0.95]);
  oval(pen, colours.main, -side * 0.04, -1.31, 0.15, 0.1);
  oval(pen, colours.dark, side * 0.3, -0.5, 0.24, 0.3);
  oval(pen, colours.light, side * 0.3, -0.5, 0.08);
}

function drawWolf(pen: Pen, { colours, facing, stride }: Stance): void {
  const swing = stride * 0.18;
  pen.scale(facing.x < 0 ? -1 : 1, 1);
  for (const [hip, way] of [
    [-0.42, 1],
    [-0.26, -1],
    [0.2, -1],
    [0.36, 1],
  ] as const) {
    line(pen, colours.dark, 0.14, [hip, -0.45, hip + way * swing, -0.03]);
  }
  shape(pen, colours.dark, [-0.45, -0.72, -1, -0.95 + swing / 2, -0.82, -0.55, -0.45, -0.48]);
  oval(pen, colours.main, -0.03, -0.6, 0.58, 0.28);
  shape(pen, colours.light, [0.15, -0.7, 0.62, -0.7, 0.4, -0.32]);
  shape(
    pen,
    colours.main,
    [0.1, -0.75, 0.26, -1.36, 0.42, -1.08, 0.55, -1.34, 0.68, -1, 1, -0.84, 0.92, -0.68, 0.45, -0.6],
  );
  oval(pen, '#ffe66b', 0.62, -0.92, 0.065);
  oval(pen, INK, 0.98, -0.81, 0.06);
}

function drawTower(pen: Pen, { colours, time }: Stance): void {
  oval(pen, '#4d586e', 0, 0.1, 1.45, 0.95);
  oval(pen, '#7e8a9d', 0, -0.2, 1.45, 0.9);
  shape(pen, '#b7c0cb', [-1, -0.15, 0, 0.2, 1, -0.15, 0.72, -3.3, -0.72, -3.3]);
  shape(pen, '#8793a6', [0.35, 0.08, 1, -0.15, 0.72, -3.3, 0.28, -3.3]);
  for (const y of [-0.7, -1.4, -2.1]) line(pen, '#6b778c66', 0.05, [-0.85, y - 0.1, 0, y + 0.1, 0.85, y - 0.1]);
  shape(pen, colours.main, [-0.45, -3.1, 0.25, -3.1, 0.25, -1.5, -0.1, -1.15, -0.45, -1.5]);
  oval(pen, GOLD, -0.1, -2.2, 0.14);
  slab(pen, '#cdd4dc', { x: -1.05, z: -3.65, width: 2.1, length: 0.6 }, 0.12);
  for (const x of [-1.05, -0.25, 0.55]) slab(pen, '#cdd4dc', { x, z: -3.95, width: 0.5, length: 0.4 }, 0.06);
  drawCrystal(pen, colours, -4.9 + 0.12 * Math.sin(time * 2), 0.75);
}

function drawCore(pen: Pen, { colours, time }: Stance): void {
  oval(pen, '#4d586e', 0, 0.25, 2.4, 1.7);
  oval(pen, '#a9b3c1', 0, -0.25, 2.4, 1.6);
  oval(pen, colours.dark, 0, -0.35, 1.6, 1);
  ring(pen, GOLD, 0.12, 0, -0.35, 1.6, 1);
  drawCrystal(pen, colours, -3.4 + 0.25 * Math.sin(time * 1.3), 2.4);
}

const FIGURES = { hero: drawHero, minion: drawMinion, wolf: drawWolf, tower: drawTower, core: drawCore };

export function drawAgent(pen: Pen, { id, position, facing, velocity, radius }: GameAgent, time: number): void {
  const stride = vector.length(velocity) > 0.5 ? Math.sin(time * 14 + id) : 0;
  pen.save();
  pen.translate(position.x, position.z);
  oval(pen, SHADOW, radius * 0.25, 0.05, radius * 1.35, radius * 0.7);
  FIGURES[kindOf(id)](pen, { colours: coloursOf(teamOf(id)), facing, stride, time });
  pen.restore();
}

export function drawHealth(pen: Pen, { id, position, radius }: GameAgent, share: number): void {
  const width = Math.max(1.1, Math.min(3, radius * 3.4));
  const bar = {
    x: position.x - width / 2,
    z: position.z - HEIGHTS[kindOf(id)] - 0.35,
    width,
    length: kindOf(id) === 'hero' ? 0.24 : 0.14,
  };
  slab(pen, '#0c1420dd', { x: bar.x - 0.06, z: bar.z - 0.06, width: width + 0.12, length: bar.length + 0.12 }, 0.12);
  slab(pen, coloursOf(teamOf(id)).main, { ...bar, width: width * share }, 0.07);
}

export const footprintOf = (obstacle: GameObstacle): Vector[] =>
  obstacle.corners.map((corner) => obstacle.toWorld(corner));

/** A hero's wall. @param age Seconds since it was raised. */
export function drawWall(pen: Pen, wall: GameObstacle, age: number): void {
  const colours = coloursOf(teamOf(wall.id));
  const half = (wall.description.shape?.width ?? 0) / 2000;
  const rise = WALL_HEIGHT * Math.min(1, age / 0.2);
  const footprint = footprintOf(wall);
  line(pen, `${colours.light}55`, 0.7, coordinatesOf([...footprint, ...footprint.slice(0, 1)]));
  shape(pen, colours.dark, coordinatesOf(footprint));
  const spikes = Array.from({ length: 11 }, (_, index) => ({
    foot: wall.toWorld({ x: (index / 5 - 1) * (half - 0.4), y: 0, z: 0 }),
    tall: rise * (index % 2 ? 1 : 1.4),
  }));
  for (const {
    foot: { x, z },
    tall,
  } of spikes.sort((a, b) => a.foot.z - b.foot.z)) {
    shape(pen, colours.main, [
      x - 0.5,
      z + 0.1,
      x,
      z + 0.4,
      x + 0.5,
      z + 0.1,
      x + 0.42,
      z - tall * 0.7,
      x,
      z - tall,
      x - 0.42,
      z - tall * 0.7,
    ]);
    shape(pen, colours.light, [x - 0.5, z + 0.1, x - 0.05, z + 0.37, x, z - tall, x - 0.42, z - tall * 0.7]);
  }
}
