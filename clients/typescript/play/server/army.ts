import { Condition, Strategy, toMetres, toWire, type Vector, vector } from 'navgate';
import type { ControlRoom } from 'navgate/node';
import { agentIdOf, along, ground, type Kind, KINDS, MAP, SIDES, WILD } from '../rules.js';
import { attempt, millimetres } from './requests.js';

const ATTACK_INTERVAL = 1;
const WAVE_SIZE = 5;
const MAX_MINIONS = 150;
const PACK_SIZE = 12;
const PACK_LIFETIME = 13;
const PACK_RING = 2.2;
// These are from a team's own end of the map.
const CORE_PLACE = 9;
const TOWER_PLACE = 50;
const LANE_END = 138;

export interface Unit {
  readonly id: number;
  readonly kind: Kind;
  readonly team: number;
  /** The Z of the lane that it marches down. */
  readonly lane: number;
  health: number;
  /** As of the last tick. */
  position: Vector;
  /** Bit n: team n sees it. */
  seenBy: number;
  attacksAt: number;
  /** Names the order that it was last given, so that none is sent twice. */
  order?: string;
  /** A wolf hunts one hero, for a time. */
  hunt?: { prey: number; endsAt: number };
}

export const sees = (team: number, unit: Unit): boolean => unit.team === team || (unit.seenBy & (1 << team)) !== 0;

export const gapBetween = (a: Unit, b: Unit): number =>
  vector.distance(a.position, b.position) - KINDS[a.kind].radius - KINDS[b.kind].radius;

const isBuilding = (kind: Kind): boolean => KINDS[kind].speed === 0;

/** Everyone on the field. The daemon moves them and says who sees whom; this keeps their health and picks fights. */
export class Army {
  readonly units = new Map<number, Unit>();
  private serial = 0;

  constructor(
    private readonly room: ControlRoom,
    private readonly onFall: (unit: Unit) => void,
  ) {}

  newId(kind: Kind, team: number): number {
    return agentIdOf(++this.serial, kind, team);
  }

  add(kind: Kind, team: number, position: Vector, id = this.newId(kind, team)): Unit {
    const unit = { id, kind, team, position, lane: position.z, health: KINDS[kind].health, seenBy: 0, attacksAt: 0 };
    this.units.set(id, unit);
    this.spawn(unit);
    return unit;
  }

  /** With the obstacle of the same id: a building's footprint, or a hero's wall. */
  remove(id: number): void {
    this.units.delete(id);
    attempt(this.room.despawnAgent({ agentId: id }));
    attempt(this.room.changeObstacles({ removed: [id] }));
  }

  /** Clears the field of all but heroes, and builds both bases. */
  rebuild(): void {
    for (const unit of this.units.values()) if (unit.kind !== 'hero') this.remove(unit.id);
    for (const team of SIDES) {
      this.add('core', team, ground(along(team, CORE_PLACE), MAP.middle));
      for (const lane of MAP.lanes) this.add('tower', team, ground(along(team, TOWER_PLACE), lane + 5));
    }
  }

  /** @param start How far down the lanes it sets out. */
  sendWave(start: number): void {
    if ([...this.units.values()].filter(({ kind }) => kind === 'minion').length >= MAX_MINIONS) return;
    for (const team of SIDES) {
      for (const lane of MAP.lanes) {
        for (let place = 0; place < WAVE_SIZE; place++) {
          this.add('minion', team, ground(along(team, start - 1.2 * place), lane + ((place + 1) % 3) * 1.4 - 1.4));
        }
      }
    }
  }

  async loosePack(prey: Unit, now: number): Promise<void> {
    const center = (await this.room.getAgent({ agentId: prey.id })).position;
    const ring = { center, reachableFrom: center, minDistance: 7000, maxDistance: 12_000, maxWalk: 25_000 };
    const dens = await Promise.all(Array.from({ length: PACK_SIZE }, () => this.room.randomPoint(ring)));
    for (const den of dens) this.add('wolf', WILD, toMetres(den)).hunt = { prey: prey.id, endsAt: now + PACK_LIFETIME };
  }

  /** Asks where everyone is. That also shows any spawn or despawn that was lost while the daemon restarted. */
  async locate(): Promise<void> {
    const expected = [...this.units.values()];
    const { agentIds, positions } = await this.room.getPositions();
    for (const [index, id] of agentIds.entries()) {
      const unit = this.units.get(id);
      if (unit) unit.position = toMetres(positions[index]);
      else this.remove(id);
    }
    for (const unit of expected) if (this.units.has(unit.id) && !agentIds.includes(unit.id)) this.spawn(unit);
  }

  /** Gives orders and strikes blows. Returns who shot at whom. */
  fight(now: number): [Unit, Unit][] {
    const shots: [Unit, Unit][] = [];
    for (const unit of this.units.values()) {
      if (unit.hunt && now >= unit.hunt.endsAt) {
        this.remove(unit.id);
        continue;
      }
      const target = this.targetOf(unit);
      if (unit.kind === 'minion' || unit.kind === 'wolf') this.direct(unit, target);
      if (!target || now < unit.attacksAt || gapBetween(unit, target) > KINDS[unit.kind].reach) continue;
      unit.attacksAt = now + ATTACK_INTERVAL;
      shots.push([unit, target]);
    }
    for (const [unit, target] of shots) this.hurt(target, KINDS[unit.kind].damage);
    return shots;
  }

  private spawn(unit: Unit): void {
    const { speed, radius, sight } = KINDS[unit.kind];
    const position = toWire(unit.position);
    unit.order = undefined;
    if (isBuilding(unit.kind)) {
      const shape = { center: position, radius: millimetres(radius) };
      attempt(this.room.changeObstacles({ set: [{ obstacleId: unit.id, shape, ignoredBy: ['building'] }] }));
    }
    attempt(
      this.room.spawnAgent({
        agentId: unit.id,
        owner: unit.kind === 'hero' ? unit.id : 0,
        profile: isBuilding(unit.kind) ? 'building' : 'default',
        condition: isBuilding(unit.kind) ? Condition.ROOTED : Condition.FREE,
        position,
        face: { x: along(unit.team, MAP.length) - along(unit.team, 0) },
        speed: millimetres(speed),
        traits: { radius: millimetres(radius), teams: 1 << unit.team, sightRadius: millimetres(sight) },
      }),
    );
  }

  /** The nearest enemy in range that its team sees. */
  private targetOf(unit: Unit): Unit | undefined {
    let nearest: Unit | undefined;
    for (const other of this.units.values()) {
      const isQuarry = unit.hunt ? other.id === unit.hunt.prey : other.team !== unit.team;
      const within = nearest ? gapBetween(unit, nearest) : KINDS[unit.kind].aggro;
      if (isQuarry && sees(unit.team, other) && gapBetween(unit, other) < within) nearest = other;
    }
    return nearest;
  }

  /** One order is enough: the daemon follows a target as it moves, and keeps the bodies apart. */
  private direct(unit: Unit, target: Unit | undefined): void {
    const strategy = Strategy.NAV_MOVE;
    if (target) {
      const gap = unit.hunt ? PACK_RING : KINDS[unit.kind].reach - 0.5;
      const stoppingDistance = millimetres(gap + KINDS[target.kind].radius);
      this.order(unit, `chase ${target.id}`, { strategy, targetAgent: target.id, stoppingDistance });
    } else if (unit.hunt) {
      this.order(unit, 'wait', { strategy: Strategy.STOP });
    } else if (along(unit.team, unit.position.x) < LANE_END - 5) {
      this.order(unit, 'march', { strategy, target: toWire(ground(along(unit.team, LANE_END), unit.lane)) });
    } else {
      const core = ground(along(unit.team, MAP.length - CORE_PLACE), MAP.middle);
      this.order(unit, 'storm', { strategy, target: toWire(core), range: 6000 });
    }
  }

  private order(unit: Unit, name: string, move: Parameters<ControlRoom['moveAgent']>[0]): void {
    if (unit.order === name) return;
    unit.order = name;
    attempt(this.room.moveAgent(Object.assign({ agentId: unit.id }, move)), () => {
      if (unit.order === name) unit.order = undefined;
    });
  }

  private hurt(unit: Unit, damage: number): void {
    unit.health -= damage;
    if (unit.health > 0 || !this.units.has(unit.id)) return;
    this.remove(unit.id);
    this.onFall(unit);
  }
}
