import { item } from '../arrays.js';
import { Pose, type Rotation } from '../geometry/pose.js';
import { clamp } from '../geometry/units.js';
import { flatDistance, length, type Vector } from '../geometry/vector.js';
import type { Placement } from '../navgate/v1/move_pb.js';
import type { RoomView } from '../room-view.js';
import { drop, type Ground } from './ground.js';

const MAX_LEGS = 64;
const DELAY_SLEW = 0.02;
// The clock may be this far behind when a glide's end is announced.
const CLOCK_SLACK = 0.1;
const STANDING_REACH = 0.02;
const STANDING_HEIGHT = 0.3;

/** One glide, in server seconds. A part at rest has one that takes no time. */
class Leg {
  constructor(
    readonly to: Pose,
    readonly from = to,
    readonly start = 0,
    readonly end = 0,
  ) {}

  get glides(): boolean {
    return this.end > this.start;
  }

  at(time: number): Pose {
    if (time >= this.end) return this.to;
    if (time <= this.start) return this.from;
    return Pose.between(this.from, this.to, (time - this.start) / (this.end - this.start));
  }
}

/**
 * A part of the map that the battle server places: a ferry, a lift, a turntable. Draw it at `position` and
 * `rotation`, and its riders stay put on it. A glide is shown as late as its news comes, so that it starts, turns and
 * stops without a jump. Metres and seconds.
 */
export class Part {
  readonly name: string;
  /** The battle server has taken it out of the map. */
  isRemoved = false;
  /** @internal */
  shown: Pose;

  private readonly room: RoomView;
  private gliding = false;
  private ownGround: Ground | undefined;
  /** Where the map's own files put it, if the game has said. */
  private home: Pose | undefined;
  /** From the one that is shown to the newest. */
  private legs: Leg[];
  private delay = 0;
  /** What is left of the jump that late news would have caused. */
  private error: Pose | undefined;

  /** @internal */
  constructor(room: RoomView, name: string, pose: Pose) {
    this.room = room;
    this.name = name;
    this.shown = pose;
    this.legs = [new Leg(pose)];
  }

  get position(): Vector {
    return this.shown.position;
  }

  get rotation(): Rotation {
    return this.shown.rotation;
  }

  /** On the server it is an island of its own, which only a jump reaches or leaves. */
  get isGliding(): boolean {
    return this.gliding;
  }

  /** Its ground, in its own frame, as given to `addPart`. */
  get ground(): Ground | undefined {
    return this.ownGround;
  }

  /** @internal It is at rest, and shown there. */
  get isSettled(): boolean {
    return !this.gliding && !this.error && this.shownTime >= this.newest.end;
  }

  private get newest(): Leg {
    return item(this.legs, -1);
  }

  private get shownTime(): number {
    return this.room.clock.seconds - this.delay;
  }

  toWorld(point: Vector): Vector {
    return this.shown.apply(point);
  }

  toLocal(point: Vector): Vector {
    return this.shown.undo(point);
  }

  /** @internal */
  define(home: Pose, ground: Ground | undefined): void {
    [this.home, this.ownGround] = [home, ground];
  }

  /** @internal Where the server has it, at a time from about now on. */
  poseAt(serverSeconds: number): Pose {
    return this.gliding ? this.newest.at(serverSeconds) : this.newest.to;
  }

  /** @internal Whether a point of its own frame is on its ground. */
  holds(point: Vector, reach = STANDING_REACH, height = STANDING_HEIGHT): boolean {
    const found = this.ownGround && !this.isRemoved ? drop(this.ownGround, point) : undefined;
    return !!found && flatDistance(point, found) <= reach && Math.abs(point.y - found.y) <= height;
  }

  /** @internal Whether the placement is news. Undefined: the map's own. */
  differs(placement: Placement | undefined): boolean {
    const leg = this.legOf(placement);
    const isRetimed = leg.start !== this.newest.start || leg.end !== this.newest.end;
    return !leg.to.isNear(this.newest.to) || leg.glides !== this.gliding || (leg.glides && isRetimed);
  }

  /** @internal */
  place(placement: Placement | undefined): void {
    const leg = this.legOf(placement);
    const isDue = this.newest.end <= this.room.clock.seconds + CLOCK_SLACK;
    const arrives = this.gliding && !leg.glides && leg.to.isNear(this.newest.to) && isDue;
    // One that is under way when the player joins has not been shown anywhere else.
    const isSmooth = (this.gliding || leg.glides) && this.room.now > 0;
    this.gliding = leg.glides;
    if (arrives) return;
    this.legs = leg.glides && this.legs.length < MAX_LEGS ? [...this.legs, leg] : [leg];
    const error = this.shown.minus(this.playedPose());
    this.error = isSmooth && length(error.position) < this.room.settings.snapDistance ? error : undefined;
    this.show();
  }

  /** @internal */
  advance(): void {
    const { clock, settings, frameTime } = this.room;
    const most = this.isSettled ? Infinity : DELAY_SLEW * frameTime;
    // Turning time back must not replay the end of a glide.
    if (this.isSettled && this.newest.glides) this.legs = [new Leg(this.newest.to)];
    this.delay += clamp(clock.roundTrip / 2 + settings.glideDelay - this.delay, -most, most);
    this.error &&= Pose.between(Pose.IDENTITY, this.error, Math.exp(-frameTime / (2 * settings.blendTime)));
    this.show();
  }

  private show(): void {
    const truth = this.playedPose();
    if (this.error?.isNear(Pose.IDENTITY)) this.error = undefined;
    this.shown = this.error ? truth.plus(this.error) : truth;
  }

  private playedPose(): Pose {
    while (this.legs.length > 1 && item(this.legs, 1).start <= this.shownTime) this.legs.shift();
    return item(this.legs, 0).at(this.shownTime);
  }

  private legOf(placement: Placement | undefined): Leg {
    if (!placement) return new Leg(this.home ?? this.newest.to);
    const to = Pose.fromWire(placement.position, placement.rotation);
    if (placement.duration === 0) return new Leg(to);
    const start = Number(placement.startTime);
    const from = Pose.fromWire(placement.fromPosition, placement.fromRotation);
    return new Leg(to, from, start / 1000, (start + placement.duration) / 1000);
  }
}
