// What page.c writes into the page. Lengths are millimetres, and times are milliseconds since the
// room was made, or since the snapshot that its journal begins at.

/** x, y, z. */
export type Point = number[];
/** x, y, z, then a quaternion. */
export type Pose = number[];

export interface PageData {
  /** A part of what `navgate replay --json` prints. */
  summary: {
    room: string;
    map: string;
    cut_short: string | null;
    other_config: boolean;
    move_count: number;
    change_count: number;
    unstored: {player: number; count: number}[];
  };
  restored: boolean;
  /** Of time 0. */
  unixTime: number;
  from: number;
  to: number;
  /** The one that --agent named, or 0. */
  agent: number;
  /** The lists may be shorter than their counts. */
  violations: Violation[];
  violationCount: number;
  refusals: Refusal[];
  refusalCount: number;
}

interface Ruling {
  time: number;
  /** These two may be 0. */
  agent: number;
  player: number;
}

export interface Violation extends Ruling {
  rule: string;
  claimed: Point;
  expected: Point;
  recorded: boolean;
  replayed: boolean;
}

export interface Refusal extends Ruling {
  reason: string;
  detail: string;
  /** The battle server's. Without it, a player's move was refused. */
  request?: string;
  point?: Point;
}

/** By id: a time, a value, a time, a value... Null ends a thing's life. */
export type Tracks<T> = Record<string, (number | T | null)[]>;
/** By id, in base64. roster.c says what the numbers of each record are. */
export type RecordTracks = Record<string, string>;

export interface Timeline {
  maps: Tracks<MapState>;
  grounds: Tracks<GroundData>;
  /** What parts that have been moved add to the ground. */
  patches: Tracks<GroundData>;
  players: Tracks<PlayerFacts>;
  agents: Tracks<AgentFacts>;
  obstacles: Tracks<Obstacle>;
  zones: Tracks<Zone>;
  /** By agent. */
  moves: RecordTracks;
  /** By agent: a bit for each team that sees it, with team vision. */
  sightings: RecordTracks;
  /** By player: the id of an agent that it was told of, negative if that has gone; 0: all have. */
  views: RecordTracks;
}

export interface GroundData {
  /**
   * Region, floor, the centre's height and the count of corners. Then of each corner x, z and
   * whether a wall starts there. Then, unless it is level, the corners of its heights' triangles,
   * each as a step from the last in centimetres.
   */
  polygons: number[][];
  links: {id: number; start: Point; end: Point; oneWay: boolean}[];
}

/** Its ground, its obstacles and its riders' moves are given as they were at its berth. */
export interface Glide {
  frame: number;
  start: number;
  duration: number;
  berth: Pose;
  from: Pose;
  to: Pose;
  regions: number[];
  /** Those with an end on it. */
  links: number[];
}

export interface Rules {
  leash: number;
  lagCredit: number;
  enforce: boolean;
  viewRadius: number;
  teamVision: boolean;
  wallsBlockSight: boolean;
}

export interface MapState {
  name: string;
  glides: Glide[];
  goneRegions: number[];
  closedDoors: string[];
  closedRegions: number[];
  closedLinks: number[];
  rules: Rules;
}

export interface PlayerFacts {
  team: number;
  spectator: boolean;
  connected: boolean;
}

/** What is left out is 0. */
export interface AgentFacts {
  profile: string;
  owner?: number;
  condition?: number;
  /** When the condition ends. */
  until?: number;
  radius?: number;
  teams?: number;
  sightRadius?: number;
  hiddenFrom?: number;
  baseOffset?: number;
}

export interface Shape {
  centre: Point;
  height: number;
  /** Convex, with x and z of each corner. */
  outlines: number[][];
}

export interface Obstacle extends Shape {
  /** That of the part that it stands on. */
  frame: number;
}

export interface Zone extends Shape {
  /** Unless 0, the shape is measured from this agent. */
  agent: number;
  speedPercent: number;
  conceals: boolean;
}
