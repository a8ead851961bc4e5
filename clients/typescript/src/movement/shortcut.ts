import type { Vector } from '../geometry/vector.js';
import type { GameSettings } from '../settings.js';
import { type Ground, isClear, isNavMesh } from './ground.js';
import { type Footing, Route } from './route.js';

/** A route, and a distance along it. */
export interface Progress {
  readonly route: Route;
  readonly along: number;
}

/** A remote agent that is shown in the wrong place, and where it is to meet its newest move. */
export interface Detour {
  readonly shown: Vector;
  readonly isOnLink: boolean;
  /** The move that it was shown on. */
  readonly old: Progress;
  readonly newest: Progress;
  /** The distance along the newest move at which it rejoins, and the place there. */
  readonly meeting: number;
  readonly end: Footing;
}

function addMove(route: Route, { newest, end }: Detour, from: number): void {
  for (let corner = newest.route.segmentAt(from) + 1; corner <= end.segment; corner++) {
    route.add(newest.route.corner(corner), newest.route.isLink(corner - 1));
  }
  route.add(end.point, newest.route.isLink(end.segment));
}

/** Back along the old move to where the new one left it, if it did. */
function retrace(detour: Detour, settings: GameSettings): Route | undefined {
  const { route: old, along } = detour.old;
  const start = detour.newest.route.corner(0);
  const least = Math.max(0, along - settings.snapDistance);
  const from = old.project(detour.shown, least, along);
  const fork = old.project(start, least, from.along);
  if (old.isAirborne || Math.max(from.aside, fork.aside) > settings.offMeshDistance) return undefined;
  const route = new Route(detour.shown);
  for (let corner = old.segmentAt(from.along); corner > old.segmentAt(fork.along); corner--) {
    route.add(old.corner(corner), old.isLink(corner));
  }
  route.add(start, old.isLink(old.segmentAt(fork.along)));
  addMove(route, detour, 0);
  return route;
}

/** Straight if the way is clear; otherwise back along its own steps or by the game's route, whichever is shorter. */
export function findShortcut(detour: Detour, ground: Ground | undefined, settings: GameSettings): Route {
  const { shown, newest, end } = detour;
  const nearest = newest.route.project(shown, Math.max(0, newest.along - settings.snapDistance), detour.meeting);
  const straight = new Route(shown, newest.route.isAirborne || detour.isOnLink);
  addMove(straight, detour, nearest.along);
  if (!ground || straight.isAirborne || nearest.aside <= settings.offMeshDistance) return straight;
  if (isClear(ground, shown, straight.corner(1))) return straight;
  const back = retrace(detour, settings);
  const corners = end.isOnGround && isNavMesh(ground) ? ground.findRoute(shown, end.point) : undefined;
  const round = corners && Route.through(shown, corners);
  return (round && (!back || round.length < back.length) ? round : back) ?? straight;
}
