// What the battle server and the page both know of the game. Metres and seconds.
import type { Vector } from 'navgate';

export const MAP = { length: 160, width: 100, lanes: [9, 50, 91], middle: 50 };
/** The radius that the map was baked for. Agents keep as far from obstacles. */
export const CLEARANCE = 0.4;

export const BLUE = 0;
export const RED = 1;
/** The team of the wolves. */
export const WILD = 2;
export const SIDES = [BLUE, RED];

export const KINDS = {
  hero: { health: 600, damage: 40, speed: 7, radius: 0.6, sight: 19, aggro: 6, reach: 6 },
  minion: { health: 120, damage: 10, speed: 4, radius: 0.45, sight: 11, aggro: 9, reach: 3 },
  wolf: { health: 120, damage: 2, speed: 6, radius: 0.5, sight: 25, aggro: 25, reach: 2.5 },
  tower: { health: 900, damage: 45, speed: 0, radius: 1.3, sight: 14, aggro: 8, reach: 8 },
  core: { health: 1500, damage: 45, speed: 0, radius: 2.2, sight: 16, aggro: 8, reach: 8 },
};
export type Kind = keyof typeof KINDS;

export const COOLDOWNS = { dash: 2, blink: 4, wall: 5, pack: 15 };
export type Skill = keyof typeof COOLDOWNS;
export const SKILLS = Object.keys(COOLDOWNS) as Skill[];

export const ground = (x: number, z: number): Vector => ({ x, y: 0, z });

export const BRUSH = {
  width: 8,
  length: 5,
  centres: [ground(72, 45), ground(88, 55), ground(80, 16), ground(80, 84)],
};

export const isInBrush = ({ x, z }: Vector): boolean =>
  BRUSH.centres.some(
    (centre) => Math.abs(x - centre.x) <= BRUSH.width / 2 && Math.abs(z - centre.z) <= BRUSH.length / 2,
  );

/** The X that is so far from a team's own end of the map. */
export const along = (team: number, distance: number): number => (team === RED ? MAP.length - distance : distance);

// An agent's id also says what it is, so a page can draw it from the daemon's first word of it.
const KIND_NAMES = Object.keys(KINDS) as Kind[];

export const agentIdOf = (serial: number, kind: Kind, team: number): number =>
  serial * 100 + KIND_NAMES.indexOf(kind) * 10 + team;

export const kindOf = (agentId: number): Kind => KIND_NAMES[Math.floor(agentId / 10) % 10] ?? 'minion';

export const teamOf = (agentId: number): number => agentId % 10;
