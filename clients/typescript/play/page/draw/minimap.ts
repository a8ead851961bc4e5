import type { RoomView } from 'navgate';
import { ground, kindOf, MAP, teamOf } from '../../rules.js';
import { element } from '../dom.js';
import { FIELD, PONDS, ROCKS, THICKETS } from './landmarks.js';
import { type Area, around, coloursOf, oval, penOf, slab } from './paint.js';

const DOT_RADII = { hero: 3, minion: 1.2, wolf: 1.2, tower: 2.4, core: 4 };

/** The whole map, with everyone that the page has been told of. */
export class Minimap {
  private readonly canvas = element('#minimap', HTMLCanvasElement);
  private readonly pen = penOf(this.canvas, true);

  draw(room: RoomView, view: Area): void {
    const { canvas, pen } = this;
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    if (canvas.width !== width) Object.assign(canvas, { width, height: Math.round((width * MAP.width) / MAP.length) });
    pen.setTransform(width / MAP.length, 0, 0, width / MAP.length, 0, 0);
    slab(pen, '#2c5443', FIELD);
    for (const lane of MAP.lanes) slab(pen, '#73694f', around(ground(MAP.length / 2, lane), MAP.length - 16, 6), 3);
    for (const rock of ROCKS) slab(pen, '#16282c', rock, 1.5);
    for (const pond of PONDS) slab(pen, '#2c7896', pond, 2);
    for (const thicket of THICKETS) slab(pen, '#5aa958', thicket, 1.5);
    for (const { id, position } of room.agents.values()) {
      const [kind, { main }] = [kindOf(id), coloursOf(teamOf(id))];
      if (kind === 'hero') oval(pen, '#fff', position.x, position.z, DOT_RADII.hero + 1);
      if (kind === 'tower' || kind === 'core') slab(pen, main, around(position, 2 * DOT_RADII[kind]), 0.8);
      else oval(pen, main, position.x, position.z, DOT_RADII[kind]);
    }
    [pen.strokeStyle, pen.lineWidth] = ['#ffffff88', 0.7];
    pen.strokeRect(view.x, view.z, view.width, view.length);
  }
}
