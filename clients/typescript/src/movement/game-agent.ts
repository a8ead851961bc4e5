import { Emitter } from '../emitter.js';
import { Pose } from '../geometry/pose.js';
import { heading, startOf, toMetres } from '../geometry/units.js';
import { distance, flat, length, scale, subtract, type Vector, ZERO } from '../geometry/vector.js';
import { type Agent, type Move, type Reason, type Strategy, SyncKind } from '../navgate/v1/move_pb.js';
import type { RoomView } from '../room-view.js';
import { Deck } from './deck.js';
import type { Ground } from './ground.js';
import { LinkWatch } from './links.js';
import type { Part } from './part.js';
import { type Footing, Route } from './route.js';

// Lets a rooted or crawling agent catch up too.
const LEAST_CATCH_UP_SPEED = 1;
// The moves of a placement's riders follow it at once. An agent that gets none was not aboard.
const CARRY_WAIT = 0.25;
const FORWARD: Vector = Object.freeze({ x: 0, y: 0, z: 1 });

export type SnapCause = 'teleported' | 'tooFar' | 'offMesh';

export interface AgentEvents {
  /** Its owner, profile, speed or condition may have changed. */
  changed: [];
  /** A `BEGIN_AFTER_STATE` move has come: enter the state in its `extra`. Raised before `moveStarted`. */
  stateRequested: [move: Move];
  /** The server committed a newer move. Not raised for the later slices of a route. */
  moveStarted: [move: Move];
  /** It begins to cross a link, from the first point to the second, or as far as its slice goes. */
  linkEntered: [from: Vector, to: Vector];
  linkLeft: [];
  /** `position` jumped instead of catching up. */
  snapped: [cause: SnapCause];
  hitFairnessChanged: [];
  /**
   * Own agents only. The newest input failed, and the agent has fallen back on what the server has it doing. The
   * reason is `TIMED_OUT` if no answer came or the connection dropped first. Input that newer input replaced is not
   * reported.
   */
  refused: [strategy: Strategy, reason: Reason];
  /**
   * Own agents only. The server put the agent where this client could not predict: by a root, warp, knockback or
   * door, or because a claim failed, which the move's `corrections` tell.
   */
  corrected: [move: Move];
}

const glidingOrNone = (part: Part | undefined): Part | undefined => (part?.isGliding ? part : undefined);

/**
 * An agent in view: an OwnAgent or a RemoteAgent. Metres and seconds.
 *
 * One that is on a part is reckoned in that part's frame, so that the part's own motion is no error to catch up.
 * Every point that is not public is in that frame.
 */
export abstract class GameAgent extends Emitter<AgentEvents> {
  /** @internal False from a Welcome until the server names the agent again; its version then means nothing. */
  isConfirmed = true;

  /** @internal */
  protected readonly room: RoomView;
  /** @internal `position`, in the agent's frame. */
  protected shown: Vector;
  /** @internal */
  protected serverRoute: Route;
  /** @internal */
  protected serverFooting: Footing;
  /** @internal */
  protected readonly links = new LinkWatch(
    (from, to) => this.emit('linkEntered', this.frame.apply(from), this.frame.apply(to)),
    () => this.emit('linkLeft'),
  );

  private latestDescription: Agent;
  private latestMove: Move;
  private ownGround: Ground | undefined;
  private riddenPart: Part | undefined;
  /** The gliding part that the move is in the frame of. */
  private movePart: Part | undefined;
  /** Where the move's frame was in the world when the move came. */
  private movePose = Pose.IDENTITY;
  private moveToFrame: Pose;
  private carryDue = Infinity;
  private isFootingOnRoute = false;
  private lastShown: Vector;
  private localFacing: Vector;
  private shownVelocity = ZERO;
  private hitIsFair = true;

  /** @internal */
  constructor(room: RoomView, description: Agent, move: Move) {
    super();
    this.room = room;
    this.latestDescription = description;
    this.latestMove = move;
    this.riddenPart = glidingOrNone(room.parts.get(move.part));
    this.moveToFrame = this.enterFrameOf(move);
    this.serverRoute = Route.ofMove(move, this.moveToFrame);
    this.serverFooting = this.footingAt(room.clock.seconds);
    this.lastShown = this.shown = this.serverFooting.point;
    this.localFacing = heading(this.moveFacing, FORWARD);
  }

  get id(): number {
    return this.description.agentId;
  }

  /** Owner, profile, speed and condition. Its move and position are those of when it was sent. */
  get description(): Agent {
    return this.latestDescription;
  }

  /** The move with the highest version so far. If it `continues`, its end is not the route's. */
  get move(): Move {
    return this.latestMove;
  }

  /** Full speed. */
  get speed(): number {
    return this.description.speed / 1000;
  }

  /** Of its body; 0 if it has none. */
  get radius(): number {
    return this.description.radius / 1000;
  }

  /** Where to show it. */
  get position(): Vector {
    return this.frame.apply(this.shown);
  }

  /** Of `position` in the last frame, leaving out snaps and being carried by a part. */
  get velocity(): Vector {
    return this.shownVelocity;
  }

  /** A level unit vector: the way it walks, or the way its move says to face at the end. */
  get facing(): Vector {
    return heading(this.frame.turn(this.localFacing), FORWARD);
  }

  /** Where the server has it now, as far as this client has heard. */
  get serverPosition(): Vector {
    return this.trueFrameAt(this.room.clock.seconds).apply(this.serverFooting.point);
  }

  /** The corners of the server's move that lie ahead of `serverPosition`, in the world as it is shown. */
  get cornersAhead(): Vector[] {
    const first = this.serverFooting.segment + 1;
    const count = Math.max(0, this.serverRoute.count - first);
    return Array.from({ length: count }, (_, index) => this.frame.apply(this.serverRoute.corner(first + index)));
  }

  /** False while it is shown more than `fairHitDistance` from `serverPosition`. */
  get isHitFair(): boolean {
    return this.hitIsFair;
  }

  get isOnLink(): boolean {
    return this.links.isOnLink;
  }

  /** The part that it rides. One at rest counts only if the game has given its ground. */
  get part(): Part | undefined {
    return this.riddenPart;
  }

  /** This agent's ground, where agents differ in it. By default the room's. */
  get ground(): Ground | undefined {
    return this.ownGround ?? this.room.ground;
  }

  set ground(ground: Ground | undefined) {
    this.ownGround = ground;
  }

  /** False once it has arrived and stands. */
  abstract get isMoving(): boolean;

  /** @internal From the agent's frame to the world, as it is shown. */
  protected get frame(): Pose {
    return this.part?.shown ?? Pose.IDENTITY;
  }

  /** @internal The ground in the agent's frame. */
  protected get surface(): Ground | undefined {
    return this.part ? this.part.ground && new Deck(this.part, this.part.ground, this.ground) : this.ground;
  }

  /** @internal Its part has been placed since its last move, which the server will tell again. */
  protected get awaitsCarry(): boolean {
    return this.carryDue !== Infinity;
  }

  /** @internal The speed that catching up is a rise on. */
  protected get pace(): number {
    return Math.max(LEAST_CATCH_UP_SPEED, this.speed, this.move.duration === 0 ? 0 : this.move.speed / 1000);
  }

  /** @internal */
  protected get moveFacing(): Vector {
    return this.moveToFrame.turn(toMetres(this.move.face));
  }

  /** @internal */
  describe(description: Agent, move: Move): void {
    this.latestDescription = description;
    this.apply(move);
    this.emit('changed');
  }

  /** @internal */
  apply(move: Move): void {
    const previous = this.move;
    if (this.isConfirmed && move.version <= previous.version) return;
    const toFrame = this.enterFrameOf(move);
    const route = Route.ofMove(move, toFrame);
    const isNextSlice = this.joins(move, route);
    const previousEnd = this.serverRoute.end;
    this.latestMove = move;
    this.takeRoute(route, toFrame);
    if (isNextSlice) this.links.carryOver(route, this.serverProgress(this.room.clock.seconds - this.room.frameTime));
    else this.takeIn(previous, previousEnd);
    [this.isConfirmed, this.carryDue] = [true, Infinity];
    if (isNextSlice || (move.version === previous.version && move.startTime === previous.startTime)) return;
    if (move.sync === SyncKind.BEGIN_AFTER_STATE) this.emit('stateRequested', move);
    this.emit('moveStarted', move);
  }

  /** @internal A part is about to move. */
  beforePlacement(part: Part, glides: boolean): void {
    this.board(part);
    if (this.part === part && !(glides && this.movePart === part) && !this.awaitsCarry) {
      this.carryDue = this.room.now + CARRY_WAIT;
    }
  }

  /** @internal */
  endFrame(): void {
    const { frameTime, settings } = this.room;
    this.alightIfAshore();
    this.show();
    const step = this.frame.turn(subtract(this.shown, this.lastShown));
    this.shownVelocity = frameTime > 0 ? scale(step, 1 / frameTime) : ZERO;
    this.lastShown = this.shown;
    this.localFacing = heading(this.wantedFacing(), this.localFacing);
    if (this.hitIsFair !== distance(this.position, this.serverPosition) <= settings.fairHitDistance) {
      this.hitIsFair = !this.hitIsFair;
      this.emit('hitFairnessChanged');
    }
  }

  /** @internal True if the move that is about to replace `move` is the next slice of the same route. */
  protected abstract joins(next: Move, route: Route): boolean;

  /** @internal `move` has just been replaced by another. */
  protected abstract takeIn(previous: Move, previousEnd: Vector): void;

  /** @internal Sets `shown` for this frame, and calls `placeOnServerRoute`. */
  protected abstract show(): void;

  /** @internal Zero: no change. */
  protected abstract wantedFacing(): Vector;

  /** @internal Everything that is held in the agent's frame must be put through `change`. */
  protected abstract onReframed(change: Pose): void;

  /** @internal The agent was not carried after all, so it is not where it is shown. */
  protected abstract onLeftBehind(): void;

  /** @internal */
  protected serverProgress(serverSeconds: number): number {
    return this.serverRoute.progressOf(this.move, serverSeconds - startOf(this.move));
  }

  /** @internal */
  protected placeOnServerRoute(serverSeconds: number): void {
    this.serverFooting = this.footingAt(serverSeconds);
  }

  /** @internal Level and height apart: over a ridge an agent covers more ground than its corners say. */
  protected isTooFar(error: Vector): boolean {
    return Math.max(length(flat(error)), Math.abs(error.y)) >= this.room.settings.snapDistance;
  }

  /** @internal */
  protected snap(position: Vector, cause: SnapCause): void {
    this.lastShown = this.shown = position;
    this.emit('snapped', cause);
  }

  /** @internal Takes up the frame of a part at rest, if it stands there. */
  protected board(part: Part): void {
    if (!this.part && !part.isGliding && part.holds(part.toLocal(this.shown))) this.reframe(part);
  }

  /** @internal */
  protected trueFrameAt(serverSeconds: number): Pose {
    return this.part?.poseAt(serverSeconds) ?? Pose.IDENTITY;
  }

  private footingAt(serverSeconds: number): Footing {
    const last = this.isFootingOnRoute ? this.serverFooting : undefined;
    this.isFootingOnRoute = true;
    const { offMeshDistance } = this.room.settings;
    return this.serverRoute.place(this.serverProgress(serverSeconds), this.surface, offMeshDistance, last);
  }

  private takeRoute(route: Route, toFrame: Pose): void {
    [this.serverRoute, this.moveToFrame, this.isFootingOnRoute] = [route, toFrame, false];
    this.serverFooting = {
      ...this.serverFooting,
      segment: route.segmentAt(this.serverProgress(this.room.clock.seconds)),
    };
  }

  /** Gives the way from the move's frame to the agent's. */
  private enterFrameOf(move: Move): Pose {
    const { seconds } = this.room.clock;
    const named = this.room.parts.get(move.part);
    this.movePart = glidingOrNone(named);
    this.movePose = named?.poseAt(seconds) ?? Pose.IDENTITY;
    this.reframe(this.movePart ?? (this.part?.isGliding ? undefined : this.part));
    return named === this.part ? Pose.IDENTITY : this.movePose.followedBy(this.trueFrameAt(seconds).inverse);
  }

  private alightIfAshore(): void {
    if (this.movePart) return;
    if (this.room.now > this.carryDue) {
      this.carryDue = Infinity;
      this.reframe(undefined);
      this.takeRoute(Route.ofMove(this.move, this.movePose), this.movePose);
      this.onLeftBehind();
    } else if (this.part?.isSettled && !this.awaitsCarry && !this.part.holds(this.shown)) {
      this.reframe(undefined);
    }
  }

  private reframe(part: Part | undefined): void {
    if (part === this.part) return;
    const change = this.frame.followedBy((part?.shown ?? Pose.IDENTITY).inverse);
    this.riddenPart = part;
    this.shown = change.apply(this.shown);
    this.lastShown = change.apply(this.lastShown);
    this.localFacing = change.turn(this.localFacing);
    this.serverFooting = { ...this.serverFooting, point: change.apply(this.serverFooting.point) };
    this.moveToFrame = this.moveToFrame.followedBy(change);
    this.serverRoute = this.serverRoute.transformed(change);
    this.links.transform(change);
    this.onReframed(change);
  }
}
