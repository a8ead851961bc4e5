// The scenery's places, from the files that the navmesh was baked from.
import manifest from '../../../../../navdata/lanes.json';
import bake from '../../../../../navdata/source/lanes.bake.json';
import { BRUSH, MAP } from '../../rules.js';
import { type Area, around, contains } from './paint.js';

const HOLES = bake.volumes.map(({ box }): Area => {
  const [[x = 0, , z = 0], [east = 0, , south = 0]] = [box.min, box.max];
  return { x, z, width: east - x, length: south - z };
});

// To a navmesh both are holes. The manifest says which of them sight crosses.
const isPond = (hole: Area): boolean => manifest.sight.some(({ center: [x = 0, , z = 0] }) => contains(hole, x, z));

export const PONDS = HOLES.filter(isPond);
export const ROCKS = HOLES.filter((hole) => !isPond(hole));
export const THICKETS = BRUSH.centres.map((centre) => around(centre, BRUSH.width, BRUSH.length));
export const FIELD: Area = { x: 0, z: 0, width: MAP.length, length: MAP.width };
