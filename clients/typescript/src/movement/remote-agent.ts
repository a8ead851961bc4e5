import { endOf, startOf } from '../geometry/units.js';
import { add, distance, subtract, type Vector } from '../geometry/vector.js';
import { type Move, Strategy } from '../navgate/v1/move_pb.js';
import { GameAgent, type SnapCause } from './game-agent.js';
import type { Footing, Route } from './route.js';
import { fits, Seam } from './seam.js';
import { findShortcut, type Progress } from './shortcut.js';

const NEGLIGIBLE_ERROR = 0.002;

/** A shortcut, and when it is walked, in server seconds. */
interface CatchUp {
  readonly route: Route;
  readonly start: number;
  readonly end: number;
  /** The move will have gone on by then, so another shortcut must follow. */
  readonly arrivesLate: boolean;
  footing?: Footing;
}

/**
 * Someone else's agent, dead-reckoned along its move's corners by server time. When a move finds it shown in the
 * wrong place, it takes a shortcut that meets the move a little farther on, at a bounded speed.
 */
export class RemoteAgent extends GameAgent {
  private readonly seam = new Seam();
  private catchUp: CatchUp | undefined;
  private oldMove: Progress = { route: this.serverRoute, along: 0 };
  private needsPlan = false;
  private hasNewMove = false;
  private shownAt = this.room.clock.seconds;

  get isCatchingUp(): boolean {
    return !!this.catchUp;
  }

  /** It stays true at the end of a slice, while the next is awaited. */
  get isMoving(): boolean {
    return this.isCatchingUp || this.move.continues || this.shownAt < endOf(this.move);
  }

  /** @internal */
  protected joins(move: Move, route: Route): boolean {
    const [last, next] = [
      { move: this.move, route: this.serverRoute },
      { move, route },
    ];
    const isNextSlice = fits(last, next);
    const changeover = Math.max(this.shownAt, startOf(move));
    if (!isNextSlice || Math.max(changeover, this.catchUp?.end ?? 0) > endOf(this.move)) this.askForPlan();
    else if (!this.needsPlan) this.seam.open(changeover, last, next, this.surface, this.room.settings.offMeshDistance);
    return isNextSlice;
  }

  /** @internal */
  protected takeIn(previous: Move): void {
    this.links.restart(this.isConfirmed);
    if (this.move.strategy === Strategy.TELEPORT && this.move.version !== previous.version) {
      this.snap(this.serverRoute.end, 'teleported');
    }
  }

  /** @internal */
  protected show(): void {
    const now = this.room.clock.seconds;
    // Planned from the last frame's time, since that is when the agent was where it is shown.
    const isTooFar = this.needsPlan && !this.plan(Math.min(this.shownAt, now));
    [this.shownAt, this.hasNewMove] = [now, false];
    this.placeOnServerRoute(now);
    if (isTooFar) this.giveUp('tooFar');
    else if (this.catchUp && now < this.catchUp.end) this.walkShortcut(this.catchUp, now);
    else if (this.catchUp?.arrivesLate) [this.shown, this.needsPlan] = [this.catchUp.route.end, true];
    else [this.shown, this.catchUp] = [add(this.serverFooting.point, this.seam.offsetAt(now)), undefined];
    this.links.report(this.serverRoute, this.serverFooting.segment);
  }

  /** @internal */
  protected wantedFacing(): Vector {
    return this.serverRoute.directionOf(this.serverFooting.segment, this.moveFacing);
  }

  /** @internal */
  protected onReframed(): void {
    this.needsPlan ||= this.isCatchingUp;
  }

  /** @internal */
  protected onLeftBehind(): void {
    this.askForPlan();
  }

  private askForPlan(): void {
    if (!this.hasNewMove) this.oldMove = { route: this.serverRoute, along: this.serverProgress(this.shownAt) };
    this.needsPlan = this.hasNewMove = true;
    this.seam.close();
  }

  /** False if it is too far off to catch up. */
  private plan(time: number): boolean {
    const { settings } = this.room;
    const { shown, serverRoute, surface, pace } = this;
    [this.needsPlan, this.catchUp] = [false, undefined];
    this.placeOnServerRoute(time);
    const error = distance(shown, this.serverFooting.point);
    if (error <= NEGLIGIBLE_ERROR) return true;
    if (this.isTooFar(subtract(shown, this.serverFooting.point))) return false;
    const wanted = Math.max(settings.blendTime, error / (settings.catchUpBoost * pace));
    const meeting = this.serverProgress(time + wanted);
    const end = serverRoute.place(meeting, surface, settings.offMeshDistance, this.serverFooting);
    const newest = { route: serverRoute, along: this.serverProgress(time) };
    const detour = { shown, isOnLink: this.isOnLink, old: this.oldMove, newest, meeting, end };
    const route = findShortcut(detour, surface, settings);
    const needed = route.length / ((1 + settings.catchUpBoost) * pace);
    this.catchUp = { route, start: time, end: time + Math.max(wanted, needed), arrivesLate: needed > wanted };
    // Near through a wall can be a long walk.
    return route.length - wanted * pace < 2 * settings.snapDistance;
  }

  private walkShortcut(catchUp: CatchUp, now: number): void {
    const { route, start, end } = catchUp;
    const along = Math.max(0, (now - start) / (end - start)) * route.length;
    const footing = route.place(along, this.surface, this.room.settings.offMeshDistance, catchUp.footing);
    catchUp.footing = footing;
    if (footing.isOnGround || route.isAirborne || route.isLink(footing.segment)) this.shown = footing.point;
    else this.giveUp('offMesh');
  }

  private giveUp(cause: SnapCause): void {
    this.catchUp = undefined;
    this.snap(this.serverFooting.point, cause);
  }
}
