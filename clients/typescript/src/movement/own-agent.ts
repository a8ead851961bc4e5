import { Pose } from '../geometry/pose.js';
import { checked, heading, startOf } from '../geometry/units.js';
import {
  add,
  distance,
  equals,
  isZero,
  length,
  limited,
  scale,
  subtract,
  type Vector,
  ZERO,
} from '../geometry/vector.js';
import type { MoveRejected } from '../navgate/v1/client_pb.js';
import { type Agent, Condition, Correction, type Move, Reason, Strategy, SyncKind } from '../navgate/v1/move_pb.js';
import type { RoomView } from '../room-view.js';
import { GameAgent, type SnapCause } from './game-agent.js';
import { followFloor, isNavMesh, type NavMesh, slide } from './ground.js';
import * as intents from './intent.js';
import { type GrantTerms, type Intent, isRouted, isStanding, STOP } from './intent.js';
import { Joystick } from './joystick.js';
import { Prediction } from './prediction.js';
import { isFlight } from './route.js';

const MAX_EXTRA_BYTES = 64;
// After a longer frame, the claims that kept the server near the game's route were never made.
const LONGEST_PREDICTED_FRAME = 1;
const STEER_RETRY_TIME = 0.25;
const SAME_END_TOLERANCE = 0.02;
const LEAST_SETTLING_SPEED = 0.2;

type Mode =
  /** On a move of the server's. Makes no claims. */
  | 'following'
  /** On the game's route, or standing where it claimed to. */
  | 'walking'
  /** Still on the game's route, but about to take up the server's. */
  | 'yielding'
  | 'steering'
  /** On a guess at a dash, jump or flight, until the server says where it ends. */
  | 'leaping'
  /** Standing until the server answers for a route that the game lacks, or a jump on or off a gliding part. */
  | 'asking';

/**
 * An agent that this player moves. Input is in the world as it is shown, and takes effect at the next `update`, the
 * newest winning. If its `ground` is a NavMesh the agent sets out at once and reports where it is; otherwise it waits
 * for the server's moves and follows them.
 */
export class OwnAgent extends GameAgent {
  /** Walks are sent as `CHARACTER_NAV_MOVE` instead of `NAV_MOVE`. */
  isCharacter = false;

  private readonly prediction = new Prediction(this.room.settings.offMeshDistance);
  private readonly joystick = new Joystick(this.room.settings);
  private mode: Mode = 'following';
  private waitingGrant: Intent | undefined;
  private waiting: Intent | undefined;
  private intent = STOP;
  private intentWasAccepted = false;
  private firstSequence = 0;
  private newestSequence = 0;
  /** The newest request, while it has no answer; otherwise 0. */
  private openSequence = 0;
  private sentAt = 0;
  private steerAgainAt = 0;
  private claimedAt = 0;
  private claims = 0;
  private obstacleChangesSeen = 0;
  private shownOffset = ZERO;
  private stick = ZERO;
  private stateBits: Uint8Array = new Uint8Array();
  private announcesState = false;
  private hasLeft = false;

  /** @internal */
  constructor(room: RoomView, description: Agent, move: Move) {
    super(room, description, move);
    this.prediction.follow(move, this.serverRoute, this.serverElapsed, this.surface);
  }

  /** The game's own state bits, at most 64 bytes, sent with every request and relayed to everyone in view. */
  get extra(): Uint8Array {
    return this.stateBits;
  }

  set extra(bits: Uint8Array) {
    if (bits instanceof Uint8Array && bits.length <= MAX_EXTRA_BYTES) this.stateBits = Uint8Array.from(bits);
    else throw new RangeError(`extra must be a Uint8Array of 0 to ${MAX_EXTRA_BYTES} bytes.`);
  }

  /** The position that is claimed. `position` eases towards it after a correction. */
  get predictedPosition(): Vector {
    return this.frame.apply(this.prediction.position);
  }

  /** False once it stands with no input waiting. */
  get isMoving(): boolean {
    const awaitsAnswer = this.openSequence !== 0 && ['following', 'leaping', 'asking'].includes(this.mode);
    const hasInput = !isZero(this.joystick.held) || !!this.waiting || !!this.waitingGrant;
    return this.prediction.isMoving || hasInput || awaitsAnswer;
  }

  /** How many requests have claimed a position. */
  get claimCount(): number {
    return this.claims;
  }

  /** Of the newest request. Its move echoes it. */
  get sequence(): number {
    return this.newestSequence;
  }

  private get mesh(): NavMesh | undefined {
    const { surface } = this;
    return isNavMesh(this.part ? this.part.ground : this.ground) && isNavMesh(surface) ? surface : undefined;
  }

  private get serverElapsed(): number {
    return this.room.clock.seconds - startOf(this.move);
  }

  /** Input must wait, since no position could be claimed that the server is sure to believe. */
  private get isBusy(): boolean {
    const { isMoving, footing } = this.prediction;
    if (this.mode === 'walking') return isMoving && !footing.isOnGround;
    if (this.mode !== 'following') return this.mode !== 'steering';
    const isThrown = isMoving && [Strategy.DASH, Strategy.KNOCKBACK].includes(this.move.strategy);
    return !!this.mesh && (this.openSequence !== 0 || !footing.isOnGround || isThrown);
  }

  private get walkStrategy(): Strategy {
    return this.isCharacter ? Strategy.CHARACTER_NAV_MOVE : Strategy.NAV_MOVE;
  }

  /** Walks a route, ending `stoppingDistance` short along it. */
  walkTo(target: Vector, stoppingDistance = 0): void {
    intents.checkedLength(stoppingDistance, 0, 'The stopping distance');
    this.waiting = { ...this.aimed(this.walkStrategy, target), stoppingDistance };
  }

  /**
   * Walks until it is within `range` of a target that need not be on the mesh, such as a tower. The server chooses
   * the way, so the agent sets off after a round trip.
   */
  walkIntoRange(target: Vector, range: number): void {
    intents.checkedLength(range, 0.001, 'The range');
    this.waiting = { ...this.aimed(this.walkStrategy, target), range };
  }

  /** Flies straight to a point on the mesh, if the agent's profile allows it. */
  flyTo(target: Vector): void {
    this.waiting = this.aimed(Strategy.FLY, target);
  }

  stop(): void {
    this.waiting = STOP;
  }

  /** Stands and turns. */
  face(direction: Vector): void {
    const face = heading(checked(direction, 'The direction'), this.facing);
    this.waiting = { strategy: Strategy.ROTATION, target: ZERO, face };
  }

  /**
   * Sets the joystick: a level direction, of length 1 for full speed. It holds until the next call, and overrides a
   * walk unless it is zero. Call it every frame; only changes are sent.
   */
  steer(direction: Vector): void {
    this.stick = checked(direction, 'The direction');
  }

  /**
   * Spends a grant on a dash, jump or teleport. Later walking input waits behind it.
   * False, with nothing done, if another grant is still waiting to be sent.
   */
  use(terms: GrantTerms, target: Vector): boolean {
    const grant = intents.checkedGrant(terms);
    if (this.waitingGrant) return false;
    this.waitingGrant = { ...this.aimed(grant.strategy, target), grant };
    this.waiting = undefined;
    return true;
  }

  /** Sets `extra`, and has everyone enter that state before they show the next input. */
  enterState(extra: Uint8Array): void {
    this.extra = extra;
    this.announcesState = true;
  }

  /** @internal Covers the time since the last frame, with the speed and input that held during it. */
  predict(): void {
    const { frameTime } = this.room;
    const { mesh, mode, prediction } = this;
    if (frameTime > LONGEST_PREDICTED_FRAME && (mode === 'walking' || mode === 'steering') && this.isMoving) {
      this.followServer();
      this.shownOffset = ZERO;
    } else if (mode === 'steering' && mesh) {
      prediction.stand(slide(mesh, prediction.position, scale(this.joystick.held, this.speed * frameTime)));
    } else {
      prediction.advance(frameTime, this.speed, this.surface);
    }
  }

  /** @internal */
  override describe(description: Agent, move: Move): void {
    this.steerAgainAt = 0;
    super.describe(description, move);
  }

  /** @internal */
  reject({ current, sequence, reason }: MoveRejected): void {
    if (current) this.apply(current);
    if (this.openSequence === 0 || sequence !== this.openSequence) return;
    if (reason !== Reason.STALE_EPOCH) {
      this.fail(reason);
      return;
    }
    this.openSequence = 0;
    if (this.intentWasAccepted || this.intent.strategy === Strategy.SLIDE) return;
    // The player's input still counts, unless it was aimed from somewhere else altogether.
    const slot = this.intent.grant ? 'waitingGrant' : 'waiting';
    if (this.move.strategy === Strategy.TELEPORT || this[slot]) this.fail(reason);
    else this[slot] = this.intent;
  }

  /** @internal The agent is no longer in the room's view. */
  leave(): void {
    this.hasLeft = true;
    if (this.openSequence !== 0) this.fail(Reason.NOT_FOUND);
    this.refuseWaiting(Reason.NOT_FOUND);
  }

  /** @internal An owner is told whole routes. */
  protected joins(): boolean {
    return false;
  }

  /** @internal */
  protected takeIn(previous: Move, previousEnd: Vector): void {
    const { move } = this;
    const answersNewest = this.openSequence !== 0 && move.sequence === this.openSequence;
    const sinceFirst = (sequence: number): number => (sequence - this.firstSequence) >>> 0;
    const answersIntent = move.sequence !== 0 && sinceFirst(move.sequence) <= sinceFirst(this.newestSequence);
    this.intentWasAccepted ||= answersIntent;
    if (answersNewest) this.openSequence = 0;
    // A move that nobody here asked for is only a re-timing if it ends where the last one did.
    const isCommanded = move.sequence === 0 && distance(previousEnd, this.serverRoute.end) > SAME_END_TOLERANCE;
    const isDisplaced = this.displaces(previous, isCommanded);

    // The game does not say where its route crosses links, and no position on one can be claimed.
    const isUnforeseen = move.linkSegments.length > 0 || (move.corrections & Correction.CUT_SHORT) !== 0;
    if (this.mode === 'walking' && answersIntent && isRouted(this.intent) && isUnforeseen) this.mode = 'yielding';

    if (isDisplaced || isCommanded || !this.isConfirmed || (!this.mesh && this.mode !== 'following')) {
      this.followServer();
    } else if (this.mode === 'following' || (this.mode === 'asking' && answersNewest)) {
      this.follow(this.serverElapsed);
    } else if (answersNewest && (this.mode === 'leaping' || this.mode === 'yielding')) {
      this.follow(this.room.now - this.sentAt);
    }

    const hasWarped = move.strategy === Strategy.TELEPORT && !equals(this.shown, this.prediction.position);
    if (hasWarped && this.mode === 'following') this.snapToPrediction('teleported');
    if (isDisplaced) this.emit('corrected', move);
  }

  /** @internal */
  protected show(): void {
    const { now, settings, parts, clock } = this.room;
    for (const part of parts.values()) this.board(part);
    this.walkAgainIfCut();
    this.joystick.set(this.frame.unturn(this.stick));
    const isConnected = this.room.isConnected && !this.hasLeft;
    if (this.openSequence !== 0 && (!isConnected || !this.isConfirmed || now - this.sentAt > settings.answerTimeout)) {
      this.fail(Reason.TIMED_OUT);
    }
    if (!isConnected) this.stopPredicting();
    else if (this.description.condition !== Condition.FREE) this.refuseWaiting(Reason.IMMOBILE);
    else if (this.isConfirmed && !this.isBusy) this.act();
    this.placeOnServerRoute(clock.seconds);
    this.settle();
    this.links.report(this.prediction.route, this.prediction.footing.segment);
  }

  /** @internal */
  protected wantedFacing(): Vector {
    const { route, footing, isMoving } = this.prediction;
    if (this.mode === 'steering') return this.joystick.wanted;
    if (this.mode === 'walking' && !isMoving) return this.intent.face;
    return route.directionOf(footing.segment, this.mode === 'following' ? this.moveFacing : ZERO);
  }

  /** @internal */
  protected onReframed(change: Pose): void {
    this.prediction.transform(change);
    this.joystick.transform(change);
    this.intent = intents.reframed(this.intent, this.part, change);
    this.shownOffset = change.turn(this.shownOffset);
  }

  /** @internal */
  protected onLeftBehind(): void {
    this.followServer();
  }

  private aimed(strategy: Strategy, target: Vector): Intent {
    const intent = { strategy, target: checked(target, 'The target'), face: ZERO };
    return intents.pinned(intent, this.part, this.room.parts.values());
  }

  /** Whether the new move put the agent where the prediction could not have it. */
  private displaces(previous: Move, isCommanded: boolean): boolean {
    const { epoch, sequence, sync, corrections, grantId } = this.move;
    // A placement raises its riders' epochs, but voids no claim that was made in the part's frame.
    const isRetold = sequence === 0 && sync === SyncKind.UPDATE && !isCommanded;
    const isCarried = this.awaitsCarry && isRetold && epoch === previous.epoch + 1;
    const isReplaced = (corrections & Correction.SOURCE_REPLACED) !== 0;
    return epoch !== previous.epoch && (isReplaced || (grantId === 0 && !isCarried));
  }

  private stopPredicting(): void {
    if (this.mode !== 'following' || !isZero(this.joystick.announced)) this.followServer();
    this.refuseWaiting(Reason.TIMED_OUT);
  }

  private act(): void {
    const next = this.waitingGrant ?? (isZero(this.joystick.wanted) ? this.waiting : undefined);
    if (this.waitingGrant) this.waitingGrant = undefined;
    else this.waiting = undefined;
    if (next) {
      this.begin(next);
      return;
    }
    const { now } = this.room;
    const mayAnnounce = now >= this.steerAgainAt;
    const steering = mayAnnounce && this.joystick.announce(now, this.prediction.position, this.speed, this.mesh);
    if (steering) this.beginSteering(steering);
    else if (this.mode === 'walking' && isRouted(this.intent)) this.claimIfDue();
  }

  private begin(intent: Intent): void {
    const { mesh } = this;
    const source = this.prediction.position;
    this.joystick.forget();
    const changesFrame = this.takeIntoFrame(intent);
    if (mesh) {
      this.mode = this.startPredicting(mesh, changesFrame);
      this.claimedAt = 0;
      this.links.restart(true);
    }
    this.sendNew(source, SyncKind.BEGIN);
    if (intent.strategy === Strategy.TELEPORT && this.mode === 'leaping') this.snapToPrediction('teleported');
  }

  /** True if the target is on ground that moves against the agent's own, where only the server can find it. */
  private takeIntoFrame(intent: Intent): boolean {
    const { part: aimedAt, strategy } = intent;
    this.intent = intent;
    if (aimedAt === this.part) return false;
    const eitherGlides = [aimedAt, this.part].some((part) => part?.isGliding);
    const changesFrame = (isFlight(strategy) || isRouted(intent)) && eitherGlides;
    // The server reads the point with the parts where they are when the request gets there.
    const arrival = this.room.clock.seconds + this.room.clock.roundTrip / 2;
    const from = (changesFrame ? aimedAt?.poseAt(arrival) : aimedAt?.shown) ?? Pose.IDENTITY;
    const to = changesFrame ? this.trueFrameAt(arrival) : this.frame;
    this.intent = intents.reframed(intent, this.part, from.followedBy(to.inverse));
    return changesFrame;
  }

  private startPredicting(mesh: NavMesh, changesFrame: boolean): Mode {
    const { intent, prediction } = this;
    const mayWalk = isRouted(intent) && !intent.range && !changesFrame;
    if (mayWalk && prediction.walk(mesh, intent) && !this.routeCrossesObstacle()) {
      // The game may have moved the target onto the mesh from farther than the server would.
      this.intent = { ...intent, target: prediction.route.end };
      return 'walking';
    }
    if (isRouted(intent) || isStanding(intent) || changesFrame) {
      prediction.stand();
      return isStanding(intent) ? 'walking' : 'asking';
    }
    prediction.leap(mesh, intent);
    return 'leaping';
  }

  private beginSteering(intent: Intent): void {
    const continues = this.intent.strategy === Strategy.SLIDE && intent.strategy === Strategy.SLIDE;
    this.intent = intent;
    if (this.mesh) {
      this.mode = 'steering';
      this.prediction.stand();
      this.links.restart(true);
    }
    this.sendNew(this.prediction.position, continues ? SyncKind.UPDATE : SyncKind.BEGIN);
  }

  private claimIfDue(): void {
    const { isMoving, travelled, position } = this.prediction;
    const { claimDistance } = this.room.settings;
    if (!isMoving && this.intent.stoppingDistance) {
      // Two routes to one target stop short in different places.
      this.intent = STOP;
      this.sendNew(position, SyncKind.BEGIN);
    } else if (travelled - this.claimedAt >= claimDistance) {
      this.claimedAt = travelled - ((travelled - this.claimedAt) % claimDistance);
      this.send(position, SyncKind.UPDATE);
    }
  }

  // A game carves late, or not at all. A claim from inside an obstacle would fail, so a route of the game's that
  // crosses one is not walked, and the server's is awaited.
  private routeCrossesObstacle(): boolean {
    return [...this.room.obstacles.values()].some(
      (obstacle) => obstacle.blocks(this.description.profile) && this.prediction.crosses(obstacle, this.frame),
    );
  }

  /** The server's route may be another, which the new obstacle has not cut. */
  private walkAgainIfCut(): void {
    if (this.obstacleChangesSeen === this.room.obstacleChanges) return;
    this.obstacleChangesSeen = this.room.obstacleChanges;
    const isOnOwnRoute = this.mode === 'walking' && isRouted(this.intent) && this.prediction.isMoving;
    if (isOnOwnRoute && !this.waiting && this.routeCrossesObstacle()) this.waiting = this.intent;
  }

  private sendNew(source: Vector, sync: SyncKind): void {
    this.send(source, this.announcesState ? SyncKind.BEGIN_AFTER_STATE : sync);
    [this.firstSequence, this.intentWasAccepted, this.announcesState] = [this.newestSequence, false, false];
  }

  private send(source: Vector, sync: SyncKind): void {
    const claim = this.mesh && source;
    this.intent = { ...this.intent, part: this.part };
    const about = { agentId: this.id, epoch: this.move.epoch, sync, extra: this.stateBits };
    this.openSequence = this.newestSequence = this.room.send(
      Object.assign(intents.requestFor(this.intent, claim), about),
    );
    this.sentAt = this.room.now;
    if (claim) this.claims++;
  }

  private fail(reason: Reason): void {
    this.openSequence = 0;
    this.steerAgainAt = this.room.now + STEER_RETRY_TIME;
    this.followServer();
    this.emit('refused', this.intent.strategy, reason);
  }

  private refuseWaiting(reason: Reason): void {
    const refused = [this.waitingGrant, this.waiting];
    this.waitingGrant = this.waiting = undefined;
    for (const intent of refused) if (intent) this.emit('refused', intent.strategy, reason);
  }

  /** Gives up the prediction, and with it whatever the joystick announced. */
  private followServer(): void {
    this.joystick.forget();
    this.follow(this.serverElapsed);
  }

  private follow(elapsed: number): void {
    const before = this.prediction.position;
    this.mode = 'following';
    this.prediction.follow(this.move, this.serverRoute, elapsed, this.surface);
    this.shownOffset = add(this.shownOffset, subtract(before, this.prediction.position));
    this.links.restart(false);
  }

  /** Shows the predicted position plus what is left of the last correction. */
  private settle(): void {
    const { settings, frameTime } = this.room;
    if (this.isTooFar(this.shownOffset)) {
      this.snapToPrediction('tooFar');
      return;
    }
    const wanted = Math.max(LEAST_SETTLING_SPEED, length(this.shownOffset) / settings.blendTime);
    const step = Math.min(settings.catchUpBoost * this.pace, wanted) * frameTime;
    this.shownOffset = subtract(this.shownOffset, limited(this.shownOffset, step));
    const straight = add(this.prediction.position, this.shownOffset);
    const ground = !isZero(this.shownOffset) && this.prediction.footing.isOnGround && this.surface;
    const shown = ground ? followFloor(ground, this.shown, straight, settings.offMeshDistance) : straight;
    if (shown) this.shown = shown;
    else this.snapToPrediction('offMesh');
  }

  private snapToPrediction(cause: SnapCause): void {
    this.shownOffset = ZERO;
    this.snap(this.prediction.position, cause);
  }
}
