import { along, ground, MAP, SIDES } from '../../rules.js';
import type { Camera } from './camera.js';
import { FIELD, PONDS, ROCKS, THICKETS } from './landmarks.js';
import {
  type Area,
  around,
  coloursOf,
  contains,
  glow,
  grown,
  line,
  noise,
  oval,
  overlaps,
  type Pen,
  penOf,
  ring,
  SHADOW,
  shape,
  scatter,
  slab,
} from './paint.js';

const TILE = 12;
const MAX_TILES = 96;
const ROAD_WIDTH = 8;
const CLIFF_HEIGHT = 1.7;
/** No piece of scenery reaches farther than this from its place. */
const OVERHANG = 5;

const ROADS: Area[] = [
  ...MAP.lanes.map((lane) => around(ground(MAP.length / 2, lane), MAP.length - 16, ROAD_WIDTH)),
  ...SIDES.map((team) => around(ground(along(team, 12), MAP.middle), ROAD_WIDTH, MAP.width - 10)),
];

const isAmong = (areas: Area[], margin: number, x: number, z: number): boolean =>
  areas.some((area) => contains(grown(area, margin), x, z));

function paintGrass(pen: Pen, area: Area): void {
  slab(pen, '#4c8a4f', area);
  scatter(area, 5, (x, z, luck) => glow(pen, luck < 0.5 ? '#2c6b4c' : '#86b455', x, z, 3 + 2 * luck, '66'));
  scatter(area, 1.3, (x, z, luck) => {
    if (luck < 0.5)
      line(pen, luck < 0.25 ? '#2f6a4480' : '#9ccb6b70', 0.07, [
        x - 0.2,
        z - 0.25,
        x - 0.06,
        z,
        x,
        z - 0.36,
        x + 0.06,
        z,
        x + 0.2,
        z - 0.25,
      ]);
    if (luck > 0.96)
      for (const step of [0, 1, 2])
        oval(pen, luck > 0.98 ? '#fff3d0' : '#f5c95c', x + step * 0.22, z + (step % 2) * 0.25, 0.075);
  });
}

function paintRoads(pen: Pen, area: Area): void {
  for (const [colour, extra] of [
    ['#7d9455', 0.35],
    ['#bba272', 0],
  ] as const) {
    for (const road of ROADS) slab(pen, colour, grown(road, extra - 0.5), 3);
    scatter(area, 1.1, (x, z, luck) => {
      if (isAmong(ROADS, -0.3, x, z) && !isAmong(ROADS, -1.2, x, z))
        oval(pen, colour, x, z, 0.6 + 0.6 * luck + extra, 0.4 + 0.3 * luck + extra);
    });
  }
  scatter(area, 3.1, (x, z, luck) => {
    if (isAmong(ROADS, -2, x, z)) glow(pen, luck < 0.5 ? '#96794f' : '#dcc592', x, z, 2.4, '55');
  });
  scatter(area, 1.5, (x, z, luck) => {
    if (luck > 0.5 || !isAmong(ROADS, -0.8, x, z)) return;
    const stone = around(ground(x, z), 0.25 + 2.2 * luck * luck * 2, 0.2 + 1.1 * luck * luck * 2);
    slab(pen, '#8d744d77', { ...stone, z: stone.z + 0.07 }, 0.2);
    slab(pen, '#cdb888', stone, 0.2);
  });
}

function paintBase(pen: Pen, team: number): void {
  const [x, z, { main }] = [along(team, 9), MAP.middle, coloursOf(team)];
  oval(pen, '#59657a', x, z + 0.3, 8.4);
  oval(pen, '#8b96a6', x, z, 8.4);
  for (let spoke = 0; spoke < 16; spoke++) {
    const angle = (spoke * Math.PI) / 8;
    line(pen, '#727e91', 0.08, [x, z, x + 8.3 * Math.cos(angle), z + 8.3 * Math.sin(angle)]);
  }
  for (const radius of [4, 6]) ring(pen, '#727e91', 0.08, x, z, radius);
  ring(pen, main, 0.3, x, z, 7.4);
  glow(pen, main, x, z, 9);
}

function paintPond(pen: Pen, pond: Area): void {
  slab(pen, '#c9b683', grown(pond, 0.5), 1.6);
  slab(pen, '#5d6f5c', pond, 1.2);
  slab(pen, '#5cc4c4', { ...pond, z: pond.z + 0.4, length: pond.length - 0.4 }, 1.2);
  for (const inset of [0.9, 1.6, 2.4, 3.3]) slab(pen, '#14639655', grown(pond, -inset), 2.4);
  scatter(pond, 2.2, (x, z, luck) => {
    if (!contains(grown(pond, -1), x, z)) return;
    if (luck > 0.35) line(pen, '#d8fbff66', 0.08, [x - luck / 2, z, x + luck / 2, z]);
    else oval(pen, '#62b566', x, z, 0.45, 0.33);
    if (luck < 0.12) oval(pen, '#ffc4dd', x + 0.1, z - 0.1, 0.16);
  });
}

function paintTree(pen: Pen, x: number, z: number, luck: number): void {
  const size = 1 + 0.55 * luck;
  const [lit, shaded] =
    luck > 0.9 ? ['#e0a845', '#b4742f'] : luck > 0.45 ? ['#3f9463', '#256b52'] : ['#2f7f62', '#1b5a4b'];
  oval(pen, SHADOW, x + 0.35, z + 0.1, size, size * 0.45);
  line(pen, '#4a3526', 0.28, [x, z, x, z - 0.6]);
  for (const tier of [0, 1, 2]) {
    const [half, foot] = [size * (1 - 0.24 * tier), z - 0.35 - 0.62 * size * tier];
    const tip = foot - 1.2 * size;
    shape(pen, shaded, [x - half, foot, x, foot + 0.2, x + half, foot, x, tip]);
    shape(pen, lit, [x - half, foot, x - 0.1, foot + 0.18, x, tip]);
  }
}

/** All of it stays within its hole in the navmesh, so that it hides nobody. */
function paintRock(pen: Pen, rock: Area): void {
  const top = { ...rock, length: rock.length - CLIFF_HEIGHT };
  slab(pen, SHADOW, { ...rock, x: rock.x + 0.4, z: rock.z + 0.45 }, 1.2);
  slab(pen, '#46516a', rock, 0.9);
  for (let x = rock.x + 0.35; x < rock.x + rock.width - 1.2; x += 1.05) {
    const luck = noise(x, rock.z);
    const column = { x, z: top.z + top.length - 0.5, width: 0.92, length: CLIFF_HEIGHT + 0.1 + 0.35 * luck };
    slab(pen, luck < 0.5 ? '#5b6880' : '#6b7890', column, 0.25);
  }
  slab(pen, '#9aa7b2', top, 0.9);
  slab(pen, '#3a7450', grown(top, -0.3), 0.8);
  scatter(top, 0.9, (x, z, luck) => {
    if (contains(grown(top, -0.2), x, z) && !contains(grown(top, -0.8), x, z))
      oval(pen, luck < 0.7 ? '#3a7450' : '#5a9a5a', x, z, 0.45, 0.3);
  });
  const wood = { x: top.x + 1.1, z: top.z + 2.4, width: top.width - 2.2, length: top.length - 2.9 };
  scatter(wood, 1.7, (x, z, luck) => {
    if (contains(wood, x, z)) paintTree(pen, x, z, luck);
  });
}

function paintForest(pen: Pen, area: Area): void {
  const [west, north, east, south] = [-200, -200, MAP.length + 200, MAP.width + 200];
  slab(pen, '#173f38', { x: west, z: north, width: east - west, length: 200 });
  slab(pen, '#173f38', { x: west, z: MAP.width, width: east - west, length: 200 });
  slab(pen, '#173f38', { x: west, z: north, width: 200, length: south - north });
  slab(pen, '#173f38', { x: MAP.length, z: north, width: 200, length: south - north });
  const clearing = { ...grown(FIELD, 0.6), length: FIELD.length + 2.8 };
  scatter(area, 1.9, (x, z, luck) => {
    if (!contains(clearing, x, z)) paintTree(pen, x, z, luck);
  });
}

/** Everything that never moves, within an area. */
function paintScenery(pen: Pen, within: Area): void {
  const area = grown(within, OVERHANG);
  const near = (places: Area[]): Area[] => places.filter((place) => overlaps(place, area));
  paintGrass(pen, area);
  paintRoads(pen, area);
  for (const team of SIDES) paintBase(pen, team);
  for (const thicket of near(THICKETS)) slab(pen, '#245f40', grown(thicket, -0.1), 1.4);
  for (const pond of near(PONDS)) paintPond(pen, pond);
  for (const rock of near(ROCKS)) paintRock(pen, rock);
  paintForest(pen, area);
}

/** The scenery, painted in square tiles as they come into view. */
export class Terrain {
  private readonly tiles = new Map<string, HTMLCanvasElement>();

  draw(pen: Pen, { view, zoom }: Camera): void {
    const used = new Set<string>();
    for (let z = Math.floor(view.z / TILE) * TILE; z < view.z + view.length; z += TILE) {
      for (let x = Math.floor(view.x / TILE) * TILE; x < view.x + view.width; x += TILE) {
        const key = `${x} ${z} ${zoom}`;
        const tile = this.tiles.get(key) ?? paintTile(x, z, zoom);
        this.tiles.set(key, tile);
        used.add(key);
        pen.drawImage(tile, x, z, TILE, TILE);
      }
    }
    for (const key of this.tiles.keys()) if (this.tiles.size > MAX_TILES && !used.has(key)) this.tiles.delete(key);
  }
}

function paintTile(x: number, z: number, zoom: number): HTMLCanvasElement {
  const tile = Object.assign(document.createElement('canvas'), { width: TILE * zoom, height: TILE * zoom });
  const pen = penOf(tile, true);
  pen.setTransform(zoom, 0, 0, zoom, -x * zoom, -z * zoom);
  paintScenery(pen, { x, z, width: TILE, length: TILE });
  return tile;
}

/** One patch of brush, swaying. */
export function drawThicket(pen: Pen, thicket: Area, time: number): void {
  scatter(thicket, 0.66, (x, z, luck) => {
    if (!contains(thicket, x, z)) return;
    const tip = x + 0.16 * Math.sin(time * 1.6 + x * 0.7 + z);
    const tall = 0.85 + 0.5 * luck;
    const colour = luck < 0.35 ? '#2c8551' : luck < 0.75 ? '#47a85a' : '#86cf68';
    shape(pen, colour, [
      x - 0.26,
      z,
      tip - 0.5,
      z - tall * 0.7,
      x - 0.1,
      z - 0.25,
      tip,
      z - tall,
      x + 0.1,
      z - 0.25,
      tip + 0.5,
      z - tall * 0.75,
      x + 0.26,
      z,
    ]);
  });
}
