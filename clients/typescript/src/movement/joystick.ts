import type { Pose } from '../geometry/pose.js';
import { dot, flat, isZero, length, limited, scale, subtract, unit, type Vector, ZERO } from '../geometry/vector.js';
import { Strategy } from '../navgate/v1/move_pb.js';
import type { GameSettings } from '../settings.js';
import { type Ground, slide } from './ground.js';
import { type Intent, STOP } from './intent.js';

const DEAD_ZONE = 0.05;
const SHARP_RISE = 0.25;
const PROBE_LENGTH = 0.1;
const FULL_PUSH = 0.99;

const deadened = (velocity: Vector): Vector => (length(velocity) < DEAD_ZONE ? ZERO : velocity);

/**
 * Thins a stick's input to its changes. The agent obeys the stick as last announced, so what is left unsent is also
 * left unwalked. Velocities here are level, and in shares of full speed.
 */
export class Joystick {
  /** The newest input. */
  wanted = ZERO;
  /** The input that the agent obeys. */
  held = ZERO;
  /** What the server was told: `held`, as turned and slowed by a wall. */
  announced = ZERO;
  private announcedAt = -Infinity;

  constructor(private readonly settings: GameSettings) {}

  set(direction: Vector): void {
    this.wanted = deadened(limited(flat(direction), 1));
  }

  /** The server is no longer following what was announced. */
  forget(): void {
    this.held = this.announced = ZERO;
  }

  transform(change: Pose): void {
    this.held = flat(change.turn(this.held));
    this.announced = flat(change.turn(this.announced));
  }

  /** What to send, if a change is due. */
  announce(now: number, position: Vector, fullSpeed: number, ground: Ground | undefined): Intent | undefined {
    const velocity = ground && !isZero(this.wanted) ? this.alongWalls(ground, position) : this.wanted;
    if (!this.isDue(velocity, now - this.announcedAt)) return undefined;
    [this.announced, this.announcedAt] = [velocity, now];
    this.held = isZero(velocity) ? ZERO : this.wanted;
    if (isZero(velocity) || fullSpeed === 0) return { ...STOP, face: this.wanted };
    return {
      strategy: Strategy.SLIDE,
      target: scale(velocity, fullSpeed * this.settings.steerHorizon),
      face: ZERO,
      speed: length(velocity) > FULL_PUSH ? undefined : length(velocity) * fullSpeed,
    };
  }

  private alongWalls(ground: Ground, position: Vector): Vector {
    const reached = slide(ground, position, scale(unit(this.wanted), PROBE_LENGTH));
    const step = limited(flat(subtract(reached, position)), PROBE_LENGTH);
    return deadened(scale(step, length(this.wanted) / PROBE_LENGTH));
  }

  private isDue(velocity: Vector, age: number): boolean {
    if (isZero(velocity) || isZero(this.announced)) return isZero(velocity) !== isZero(this.announced);
    const { steerSpeedChange, steerInterval, steerHorizon } = this.settings;
    const rise = length(velocity) - length(this.announced);
    const hasTurned = this.turns(velocity, this.announced) || this.turns(this.wanted, this.held);
    const hasChanged = hasTurned || Math.abs(rise) > steerSpeedChange;
    return rise > SHARP_RISE || age >= (hasChanged ? steerInterval : steerHorizon / 2);
  }

  private turns(a: Vector, b: Vector): boolean {
    return dot(unit(a), unit(b)) < Math.cos((this.settings.steerAngle * Math.PI) / 180);
  }
}
