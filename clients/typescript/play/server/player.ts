import { formatTicket, type GrantTerms, Strategy, toMetres, toWire, vector } from 'navgate';
import type { ControlRoom } from 'navgate/node';
import type { Invitation, News, SkillState, Status } from '../messages.js';
import { along, COOLDOWNS, ground, KINDS, MAP, type Skill, SKILLS, teamOf } from '../rules.js';
import type { Army, Unit } from './army.js';
import { attempt } from './requests.js';

const RESPAWN_TIME = 5;
const SPAWN_PLACE = 57;
const HEALING_PER_SECOND = 8;
const WALL_DISTANCE = 5;
const WALL_LIFETIME = 7000;

// In the wire's millimetres.
const LEAPS = {
  dash: { strategy: Strategy.DASH, range: 9000, speed: 28_000 },
  blink: { strategy: Strategy.TELEPORT, range: 13_000 },
};

/** One open page, and its hero. The hero's agent has the player's id. */
export class Player {
  private readonly readyAt = { dash: 0, blink: 0, wall: 0, pack: 0 };
  private readonly grants = new Map<Skill, GrantTerms>();
  private grantCount = 0;
  private isInvited = false;
  private respawnsAt = 0;

  constructor(
    readonly id: number,
    readonly tell: (news: News) => void,
    private readonly room: ControlRoom,
    private readonly army: Army,
  ) {}

  get team(): number {
    return teamOf(this.id);
  }

  get hero(): Unit | undefined {
    return this.army.units.get(this.id);
  }

  /** Supplies whatever the player lacks: a ticket, a hero, grants. One that fails is tried again at the next tick. */
  async provide(now: number, elapsed: number, where: Omit<Invitation, 'ticket'>): Promise<void> {
    const { hero } = this;
    if (hero) {
      hero.health = Math.min(KINDS.hero.health, hero.health + HEALING_PER_SECOND * elapsed);
      await Promise.all([this.grant('dash', now), this.grant('blink', now)]);
    } else if (!this.isInvited) {
      const { ticket } = await this.room.admitPlayer({ playerId: this.id, team: this.team });
      this.tell({ ...where, ticket: formatTicket(ticket) });
      this.isInvited = true;
    } else if (now >= this.respawnsAt) {
      this.army.add('hero', this.team, ground(along(this.team, SPAWN_PLACE), MAP.middle), this.id);
    }
  }

  fall(now: number): void {
    this.respawnsAt = now + RESPAWN_TIME;
    this.grants.clear();
  }

  /** Starts the cooldown of each grant that the test says is gone. */
  spendGrants(now: number, isSpent: (grantId: number) => boolean): void {
    for (const [skill, { grantId }] of this.grants) {
      if (!isSpent(grantId)) continue;
      this.grants.delete(skill);
      this.readyAt[skill] = now + COOLDOWNS[skill];
    }
  }

  /** @param angle Of the way that it is raised in, from +X towards +Z. */
  raiseWall(now: number, angle: number): void {
    if (!this.takeTurn('wall', now)) return;
    const direction = ground(Math.cos(angle), Math.sin(angle));
    const raise = async (): Promise<void> => {
      const from = toMetres((await this.room.getAgent({ agentId: this.id })).position);
      const center = toWire(vector.add(from, vector.scale(direction, WALL_DISTANCE)));
      const shape = { center, direction: toWire(direction), width: 9000, length: 1000, height: 2000 };
      const wall = { obstacleId: this.id, shape, lifetime: WALL_LIFETIME, blocksSight: true };
      await this.room.changeObstacles({ set: [wall] });
    };
    attempt(raise(), () => (this.readyAt.wall = now));
  }

  callPack(now: number): void {
    const { hero } = this;
    if (hero && this.takeTurn('pack', now)) attempt(this.army.loosePack(hero, now), () => (this.readyAt.pack = now));
  }

  ownStatus(now: number): Pick<Status, 'skills' | 'respawnsIn'> {
    const stateOf = (skill: Skill): SkillState => ({
      wait: Math.max(0, this.readyAt[skill] - now),
      grant: this.grants.get(skill),
    });
    return {
      skills: Object.fromEntries(SKILLS.map((skill) => [skill, stateOf(skill)])) as Status['skills'],
      respawnsIn: Math.max(0, this.respawnsAt - now),
    };
  }

  private takeTurn(skill: Skill, now: number): boolean {
    if (!this.hero || now < this.readyAt[skill]) return false;
    this.readyAt[skill] = now + COOLDOWNS[skill];
    return true;
  }

  // The grant is given when the skill becomes ready, so that using it needs no word with this server.
  private async grant(skill: keyof typeof LEAPS, now: number): Promise<void> {
    if (this.grants.has(skill) || now < this.readyAt[skill]) return;
    const terms = { grantId: ++this.grantCount, ...LEAPS[skill] };
    await this.room.grant({ agentId: this.id, ...terms });
    this.grants.set(skill, terms);
  }
}
