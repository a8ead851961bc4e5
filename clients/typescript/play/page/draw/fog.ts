import { type GameAgent, type RoomView, type Vector, vector } from 'navgate';
import { ground, kindOf, KINDS, teamOf } from '../../rules.js';
import { footprintOf } from './figures.js';
import { ROCKS } from './landmarks.js';
import { type Area, around, grown, overlaps, type Pen, penOf, shape, TURN } from './paint.js';

/** Of the fog's own canvas. Stretching it softens the edges. */
const PIXELS_PER_METRE = 2;
const RAYS = 72;
/** Light goes this far into a rock, so that the rock itself is seen. */
const ROCK_GLIMPSE = 8;

interface Side {
  readonly from: Vector;
  readonly to: Vector;
  readonly glimpse: number;
}

const sidesOf = (corners: Vector[], glimpse: number): Side[] =>
  corners.map((to, index) => ({ from: corners.at(index - 1) ?? to, to, glimpse }));

const cornersOf = ({ x, z, width, length }: Area): Vector[] => [
  ground(x, z),
  ground(x + width, z),
  ground(x + width, z + length),
  ground(x, z + length),
];

/** How far light goes along a unit vector before this side stops it. */
function reachPast({ from, to, glimpse }: Side, eye: Vector, ray: Vector): number {
  const [alongX, alongZ, offsetX, offsetZ] = [to.x - from.x, to.z - from.z, from.x - eye.x, from.z - eye.z];
  const slant = ray.x * alongZ - ray.z * alongX;
  const distance = (offsetX * alongZ - offsetZ * alongX) / slant;
  const share = (offsetX * ray.z - offsetZ * ray.x) / slant;
  return distance > 0 && share >= 0 && share <= 1 ? distance + glimpse : Infinity;
}

/** Shades what the player's team cannot see. It is only a picture: the daemon has left out whoever stands there. */
export class Fog {
  private readonly canvas = document.createElement('canvas');
  private readonly pen = penOf(this.canvas);

  draw(target: Pen, view: Area, room: RoomView): void {
    const { canvas, pen } = this;
    // Fixed to the ground, so that the edges do not shimmer as the camera moves.
    const [x, z, width, length] = [
      Math.floor(view.x) - 1,
      Math.floor(view.z) - 1,
      Math.ceil(view.width) + 3,
      Math.ceil(view.length) + 3,
    ];
    Object.assign(canvas, { width: width * PIXELS_PER_METRE, height: length * PIXELS_PER_METRE });
    pen.scale(PIXELS_PER_METRE, PIXELS_PER_METRE);
    pen.translate(-x, -z);
    pen.fillStyle = '#0a1230a6';
    pen.fillRect(x, z, width, length);
    pen.globalCompositeOperation = 'destination-out';
    const walls = [...room.obstacles.values()]
      .filter(({ description }) => description.blocksSight)
      .flatMap((wall) => sidesOf(footprintOf(wall), 0.5));
    for (const agent of room.agents.values()) {
      if (teamOf(agent.id) === teamOf(room.playerId)) this.light(agent, walls, grown(view, 1));
    }
    target.drawImage(canvas, x, z, width, length);
  }

  private light({ id, position }: GameAgent, walls: Side[], view: Area): void {
    const radius = KINDS[kindOf(id)].sight * 1.1;
    const reach = around(position, 2 * radius);
    if (!overlaps(reach, view)) return;
    const rocks = ROCKS.filter((rock) => overlaps(rock, reach)).flatMap((rock) =>
      sidesOf(cornersOf(rock), ROCK_GLIMPSE),
    );
    const sides = [...walls, ...rocks];
    const outline = Array.from({ length: RAYS }, (_, index) => {
      const ray = ground(Math.cos((index * TURN) / RAYS), Math.sin((index * TURN) / RAYS));
      const distance = sides.reduce((least, side) => Math.min(least, reachPast(side, position, ray)), radius);
      const { x, z } = vector.add(position, vector.scale(ray, distance));
      return [x, z];
    });
    const fading = this.pen.createRadialGradient(position.x, position.z, radius * 0.75, position.x, position.z, radius);
    fading.addColorStop(0, '#000');
    fading.addColorStop(1, '#0000');
    shape(this.pen, fading, outline.flat());
  }
}
