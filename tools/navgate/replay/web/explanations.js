// Every rule and refusal, in words for somebody who has not read the manual.
import {distance} from "./geometry.js";
import {metresText} from "./words.js";
/** @import {Refusal, Rules, Violation} from "./data" */

/** @typedef {{title: string, paragraphs: string[]}} Explanation */

/** @type {Record<string, (rules: Rules, gap: number) => Explanation>} */
const RULES = {
  ground: () => ({
    title: "Off the ground",
    paragraphs: ["The player's game put the agent where it cannot stand: in a wall or an " +
      "obstacle, in the air, or on ground that is closed to it."],
  }),
  leash: ({leash}, gap) => ({
    title: "Too far from where others saw it",
    paragraphs: [`The player's game may put its agent up to ${metresText(leash, 1)} from where ` +
      "everybody else sees it, or more if the agent is fast. This was farther.",
    ...gap > leash ? [] : ["That limit is measured on foot. These two are nearer in a straight " +
      "line, so a wall, a closed door, a gap or a floor lay between them."]],
  }),
  odometer: ({lagCredit}) => ({
    title: "Too fast",
    paragraphs: ["At its speed the agent had not had time to walk there, even with " +
      `${lagCredit / 1000} s allowed for lag.`,
    "Many of these point to a speed cheat. A few can come from a connection that stalls."],
  }),
  other: () => ({
    title: "Position not believed",
    paragraphs: ["It broke a rule that this release of navgate has no name for."],
  }),
};

/** @type {Record<string, [string, string]>} */
const REASONS = {
  malformed: ["Faulty request", "Something in the request was missing or out of range. That is a " +
    "fault in the program that sent it, or a sign that it was tampered with."],
  unauthorized: ["Not this player's agent", "The player tried to move an agent that it does not " +
    "own. That can happen just after an agent changes hands."],
  not_found: ["No such thing", "The request named something that is not in the room. For a " +
    "player, an agent that it cannot see counts as missing too."],
  already_exists: ["Id already in use", "The battle server gave a new agent or grant an id that " +
    "another one still had."],
  limit_exceeded: ["Over a limit", "The room or the agent already had as many of these as " +
    "navgate allows."],
  map_mismatch: ["Wrong map", "The player's game had not confirmed that it has loaded the room's " +
    "map. That is usual just after the map changes."],
  stale_version: ["Replaced", "A newer request for the same agent came before this one was " +
    "carried out. That is routine."],
  stale_epoch: ["Sent before a correction arrived", "The server had just moved or stopped the " +
    "agent, and the player's game had not heard yet. That is ordinary lag, not cheating."],
  strategy_forbidden: ["Move not allowed", "The agent may not make this kind of move. A dash, " +
    "jump or teleport needs the battle server's permission each time, and that may have been " +
    "spent or have run out."],
  immobile: ["Could not move", "The agent was dead, rooted, being knocked back, slowed to a stop " +
    "or under the battle server's command. A player hears of that late, so a few are usual."],
  off_mesh: ["No ground there", "The request named a place where this agent cannot stand, such " +
    "as inside a wall. A click on scenery does that."],
  incomplete_path: ["No way there", "No route led to the target, for example because a door was " +
    "closed or an obstacle was in the way. The agent went on with its last move."],
  overloaded: ["Server too busy", "The server gave up on the request for lack of time or room. " +
    "The target may well have been reachable."],
  timed_out: ["Timed out", "The sender's connection was silent for too long."],
  replaced: ["Connected elsewhere", "The player connected again from somewhere else."],
  removed: ["Room closed or player removed", "The request was still waiting when the room was " +
    "closed or its player was removed."],
  shutting_down: ["Server stopping", "The server was being shut down."],
  moved: ["Room moved", "The room went to another server before the request's turn came."],
};

/** @param {Violation} violation @param {Rules} rules @returns {Explanation} */
export function explainViolation({rule, claimed, expected}, rules) {
  const {title, paragraphs} = (RULES[rule] ?? RULES.other)(rules, distance(claimed, expected));
  const outcome = rules.enforce || rule === "ground" ?
    "The claim was not believed, and the agent went on from the expected position." :
    "Enforcement was off, so the claim was reported but believed.";
  return {title, paragraphs: [...paragraphs, outcome]};
}

/** @param {Refusal} refusal @returns {Explanation} */
export function explainRefusal({reason}) {
  const [title, text] = REASONS[reason];
  return {title, paragraphs: [text]};
}
