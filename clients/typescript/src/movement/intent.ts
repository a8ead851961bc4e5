import type { MessageInitShape } from '@bufbuild/protobuf';
import type { Pose } from '../geometry/pose.js';
import { MAX_COORDINATE, millimetres, toWire } from '../geometry/units.js';
import { isZero, unit, type Vector, ZERO } from '../geometry/vector.js';
import { type MoveBeginSchema, Strategy } from '../navgate/v1/move_pb.js';
import type { Part } from './part.js';
import { isFlight } from './route.js';

const AIM_REACH = 0.1;
const AIM_HEIGHT = 1;

/** A grant as the battle server gave it to the daemon, in the wire's millimetres. */
export interface GrantTerms {
  readonly grantId: number;
  readonly strategy: Strategy;
  readonly range: number;
  /** A teleport needs none. */
  readonly speed?: number;
}

/** One input of the player's. Metres. */
export interface Intent {
  readonly strategy: Strategy;
  /** Whose frame the target and face are in. Undefined: the world's. */
  readonly part?: Part;
  readonly target: Vector;
  /** Zero: unset. */
  readonly face: Vector;
  readonly stoppingDistance?: number;
  readonly range?: number;
  /** Undefined: the agent's full speed. */
  readonly speed?: number;
  readonly grant?: Required<GrantTerms>;
}

export const STOP: Intent = { strategy: Strategy.STOP, target: ZERO, face: ZERO };

export const isRouted = ({ strategy }: Intent): boolean =>
  strategy === Strategy.NAV_MOVE || strategy === Strategy.CHARACTER_NAV_MOVE;

export const isStanding = ({ strategy }: Intent): boolean =>
  strategy === Strategy.STOP || strategy === Strategy.ROTATION;

export function checkedLength(metres: number, least: number, name: string): number {
  if (Number.isFinite(metres) && metres >= least && metres <= MAX_COORDINATE) return metres;
  throw new RangeError(`${name} must be ${least} or more metres, not ${metres}.`);
}

export function checkedGrant({ grantId, strategy, range, speed = 0 }: GrantTerms): Required<GrantTerms> {
  const leaps = [Strategy.DASH, Strategy.JUMP, Strategy.TELEPORT].includes(strategy);
  if (leaps && grantId > 0 && [grantId, range, speed].every((value) => value >>> 0 === value)) {
    return { grantId, strategy, range, speed };
  }
  throw new RangeError(
    'A grant needs an id, DASH, JUMP or TELEPORT as its strategy, and a range in whole millimetres.',
  );
}

export function reframed(intent: Intent, part: Part | undefined, change: Pose): Intent {
  const target = intent.strategy === Strategy.SLIDE ? change.turn(intent.target) : change.apply(intent.target);
  return { ...intent, part, target, face: change.turn(intent.face) };
}

/** Pins a target in the world to the part that it is on, so that it goes with the part while the input waits. */
export function pinned(intent: Intent, ridden: Part | undefined, parts: Iterable<Part>): Intent {
  const aimedAt =
    ridden?.isGliding && !isFlight(intent.strategy)
      ? ridden
      : [...parts].find((part) => part.holds(part.toLocal(intent.target), AIM_REACH, AIM_HEIGHT));
  return aimedAt ? reframed(intent, aimedAt, aimedAt.shown.inverse) : intent;
}

export function requestFor(intent: Intent, source: Vector | undefined): MessageInitShape<typeof MoveBeginSchema> {
  return {
    strategy: intent.strategy,
    part: intent.part?.name,
    source: source && toWire(source),
    target: isStanding(intent) ? undefined : toWire(intent.target),
    relative: intent.strategy === Strategy.SLIDE,
    face: isZero(intent.face) ? undefined : toWire(unit(intent.face)),
    stoppingDistance: millimetres(intent.stoppingDistance ?? 0),
    range: millimetres(intent.range ?? 0),
    speed: millimetres(intent.speed ?? 0),
    grantId: intent.grant?.grantId,
  };
}
