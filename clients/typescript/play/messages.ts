// The game's own connection, in JSON. Movement is not here: the page talks to the daemon for that.
import type { GrantTerms, Vector } from 'navgate';
import type { Skill } from './rules.js';

export type Wish = { type: 'wall'; angle: number } | { type: 'pack' } | { type: 'restart' };

export interface SkillState {
  /** Seconds until it is ready. */
  wait: number;
  /** For a dash or blink that is ready. */
  grant?: GrantTerms;
}

/** Sent five times a second, and only of what the player's team sees. */
export interface Status {
  type: 'status';
  health: Record<number, number>;
  shots: [from: number, to: number][];
  skills: Record<Skill, SkillState>;
  enemyPlayers: number;
  /** Seconds, while the hero is dead. */
  respawnsIn: number;
  isHidden: boolean;
  wolvesAround: number;
}

export interface Invitation {
  type: 'invitation';
  address: string;
  ticket: string;
  mapVersion: string;
}

export type News =
  | Invitation
  | Status
  | { type: 'caught'; hero: number; claimed: Vector; expected: Vector; rule: string }
  | { type: 'fell'; unit: number }
  | { type: 'restarted'; oldProcess: number; newProcess: number };
