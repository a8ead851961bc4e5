import type { GameClient, OwnAgent } from 'navgate';
import type { Status } from '../messages.js';
import { BLUE, COOLDOWNS, kindOf, KINDS, SKILLS, teamOf } from '../rules.js';
import { element, find, setText } from './dom.js';

export const teamName = (team: number): string => (team === BLUE ? 'Blue' : 'Red');

/** Covers the field with a message, or with none uncovers it. */
export function showCurtain(text: string): void {
  setText('#curtain', text);
  find('#curtain').hidden = !text;
}

export function showTeam(team: number): void {
  document.body.dataset.team = teamName(team).toLowerCase();
  document.title = `${teamName(team)} team · navgate`;
  setText('#team', `${teamName(team)} team`);
}

function showSkills(status: Status): void {
  for (const skill of SKILLS) {
    const { wait, grant } = status.skills[skill];
    const isReady = wait === 0 && status.respawnsIn === 0 && (skill === 'wall' || skill === 'pack' || !!grant);
    find(`#${skill}`).ariaDisabled = String(!isReady);
    find(`#${skill}`).style.setProperty('--wait', String(wait / COOLDOWNS[skill]));
  }
}

export function showStatus(client: GameClient, hero: OwnAgent | undefined, status: Status, timesCaught: number): void {
  const { agents, clock, playerId } = client.room;
  const enemies = [...agents.keys()].filter((id) => kindOf(id) === 'hero' && teamOf(id) !== teamOf(playerId));
  setText('#ping', client.state === 'connected' ? `${Math.round(clock.latestRoundTrip * 1000)} ms` : 'resuming');
  setText('#claims', String(hero?.claimCount ?? 0));
  setText('#caught', String(timesCaught));
  find('#caught').classList.toggle('alarm', timesCaught > 0);
  setText('#enemies', status.enemyPlayers > 0 ? `${enemies.length} of ${status.enemyPlayers}` : 'none yet');
  setText('#place', hero ? `${hero.position.x.toFixed(0)}, ${hero.position.z.toFixed(0)}` : '');
  element('#health', HTMLProgressElement).value = (status.health[playerId] ?? 0) / KINDS.hero.health;
  find('#hidden').hidden = !status.isHidden;
  showSkills(status);
  showCurtain(status.respawnsIn > 0 ? `You fell. Back in ${Math.ceil(status.respawnsIn)} s` : '');
}
