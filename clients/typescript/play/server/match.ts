import { toMetres, toWire } from 'navgate';
import type { ControlClient, ControlRoom } from 'navgate/node';
import type { Violation } from 'navgate/protocol';
import type { Invitation, News, Status } from '../messages.js';
import { BLUE, BRUSH, isInBrush, KINDS, RED } from '../rules.js';
import { Army, gapBetween, sees, type Unit } from './army.js';
import { Player } from './player.js';
import { attempt, millimetres, tolerate } from './requests.js';

/** Seconds of the game. */
export const TICK = 0.2;
export const MAX_PLAYERS = 10;
const WAVE_INTERVAL = 22;
const WAVE_START = 24;
// So that a player who has just come sees a fight at once.
const FIRST_WAVE_START = 52;

/** The rules of one endless match on the three lanes. Its time stands still while nobody plays. */
export class Match {
  readonly army: Army;
  private readonly players = new Map<number, Player>();
  private now = 0;
  private nextWaveAt = 0;
  private needsRebuilding = true;
  private hasMissedEvents = false;

  private constructor(
    control: ControlClient,
    private readonly room: ControlRoom,
    private readonly where: Omit<Invitation, 'ticket'>,
    private readonly hasMinions: boolean,
  ) {
    this.army = new Army(room, (unit) => this.mourn(unit));
    control.on('sighting', ({ agentId, seenBy }) => this.noteSighting(agentId, seenBy));
    control.on('move', ({ agentId, grantId }) => {
      this.players.get(agentId)?.spendGrants(this.now, (id) => id === grantId);
    });
    control.on('violation', (violation) => this.expose(violation));
    control.on('dropped', () => (this.hasMissedEvents = true));
  }

  /** @param address The daemon's WebSocket port, as pages reach it. */
  static async create(control: ControlClient, address: string, hasMinions: boolean): Promise<Match> {
    const room = control.room('three-lanes');
    const { mapVersion } = await room.createRoom({ map: 'lanes', teamVision: true, wallsBlockSight: true });
    const size = { width: millimetres(BRUSH.width), length: millimetres(BRUSH.length) };
    const brush = BRUSH.centres.map((centre, index) =>
      room.setZone({ zoneId: index + 1, conceals: true, shape: { center: toWire(centre), ...size } }),
    );
    await Promise.all([room.watchRoom(), ...brush]);
    return new Match(control, room, { type: 'invitation', address, mapVersion }, hasMinions);
  }

  get time(): number {
    return this.now;
  }

  /** Adds a player to the smaller team. Undefined if the match is full. */
  join(tell: (news: News) => void): Player | undefined {
    if (this.players.size >= MAX_PLAYERS) return undefined;
    const team = this.headcount(RED) < this.headcount(BLUE) ? RED : BLUE;
    const player = new Player(this.army.newId('hero', team), tell, this.room, this.army);
    this.players.set(player.id, player);
    return player;
  }

  leave({ id }: Player): void {
    this.players.delete(id);
    this.army.remove(id);
    attempt(this.room.removePlayer({ playerId: id }));
  }

  announce(news: News): void {
    for (const player of this.players.values()) player.tell(news);
  }

  /** Does nothing while the daemon is away. Await it before the next. */
  async tick(): Promise<void> {
    if (this.players.size > 0) await this.play().catch(tolerate);
  }

  private async play(): Promise<void> {
    if (this.hasMissedEvents) await this.catchUp();
    await this.army.locate();
    this.now += TICK;
    if (this.needsRebuilding) this.army.rebuild();
    if (this.hasMinions && (this.needsRebuilding || this.now >= this.nextWaveAt)) {
      this.army.sendWave(this.needsRebuilding ? FIRST_WAVE_START : WAVE_START);
      this.nextWaveAt = this.now + WAVE_INTERVAL;
    }
    this.needsRebuilding = false;
    const shots = this.army.fight(this.now);
    const serve = async (player: Player): Promise<void> => {
      await player.provide(this.now, TICK, this.where).catch(tolerate);
      player.tell(this.statusFor(player, shots));
    };
    await Promise.all([...this.players.values()].map(serve));
  }

  /** The daemon keeps no events for a connection that is down, so read the room instead. */
  private async catchUp(): Promise<void> {
    const { sightings, details, players } = await this.room.getRoom();
    this.hasMissedEvents = false;
    for (const unit of this.army.units.values()) unit.seenBy = 0;
    for (const { agentId, seenBy } of sightings) this.noteSighting(agentId, seenBy);
    for (const { agentId, grants } of details) {
      this.players.get(agentId)?.spendGrants(this.now, (id) => !grants.some(({ grantId }) => grantId === id));
    }
    for (const { playerId } of players) if (!this.players.has(playerId)) attempt(this.room.removePlayer({ playerId }));
  }

  private headcount(team: number): number {
    return [...this.players.values()].filter((player) => player.team === team).length;
  }

  private noteSighting(id: number, seenBy: number): void {
    const unit = this.army.units.get(id);
    if (unit) unit.seenBy = seenBy;
  }

  private mourn(unit: Unit): void {
    this.players.get(unit.id)?.fall(this.now);
    this.needsRebuilding ||= unit.kind === 'core';
    if (unit.kind !== 'minion' && unit.kind !== 'wolf') this.announce({ type: 'fell', unit: unit.id });
  }

  private expose({ agentId, claimed, expected, rule }: Violation): void {
    const cheat = this.army.units.get(agentId);
    const news: News = {
      type: 'caught',
      hero: agentId,
      claimed: toMetres(claimed),
      expected: toMetres(expected),
      rule,
    };
    for (const player of this.players.values()) if (cheat && sees(player.team, cheat)) player.tell(news);
  }

  private statusFor(player: Player, shots: [Unit, Unit][]): Status {
    const { hero, team } = player;
    const seen = [...this.army.units.values()].filter((unit) => sees(team, unit));
    const isAtHeel = (unit: Unit): boolean =>
      !!hero && unit.hunt?.prey === hero.id && gapBetween(unit, hero) <= KINDS.wolf.reach;
    return {
      type: 'status',
      ...player.ownStatus(this.now),
      health: Object.fromEntries(seen.map(({ id, health }) => [id, Math.round(health)])),
      shots: shots.filter((pair) => pair.every((unit) => sees(team, unit))).map(([from, to]) => [from.id, to.id]),
      enemyPlayers: this.players.size - this.headcount(team),
      isHidden: !!hero && isInBrush(hero.position) && (hero.seenBy & ~(1 << team)) === 0,
      wolvesAround: seen.filter(isAtHeel).length,
    };
  }
}
