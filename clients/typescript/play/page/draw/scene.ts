import { type GameAgent, type OwnAgent, type RoomView, Strategy, type Vector, vector } from 'navgate';
import type { Status } from '../../messages.js';
import { ground, isInBrush, kindOf, KINDS, teamOf } from '../../rules.js';
import { element } from '../dom.js';
import { Camera } from './camera.js';
import { clockTime, Effects } from './effects.js';
import { drawAgent, drawHealth, drawWall, HEIGHTS } from './figures.js';
import { Fog } from './fog.js';
import { THICKETS } from './landmarks.js';
import { Minimap } from './minimap.js';
import { coloursOf, contains, coordinatesOf, GOLD, grown, label, line, overlaps, penOf, ring } from './paint.js';
import { drawThicket, Terrain } from './terrain.js';

/** A hero that is farther than this from the daemon's place for it shows that place too. */
const NOTICEABLE_GAP = 0.6;
const TALLEST_FIGURE = 8;

const raised = ({ id, position }: GameAgent, share: number): Vector =>
  ground(position.x, position.z - HEIGHTS[kindOf(id)] * share);

/** Draws the room as the library has it. */
export class Scene {
  private readonly canvas = element('#field', HTMLCanvasElement);
  readonly camera = new Camera(this.canvas);
  readonly effects = new Effects();
  private readonly pen = penOf(this.canvas, true);
  private readonly terrain = new Terrain();
  private readonly fog = new Fog();
  private readonly minimap = new Minimap();
  private readonly wallsRaisedAt = new Map<number, number>();
  private readonly lastDrawn = new WeakMap<GameAgent, Vector>();
  private drawnAt = 0;

  constructor(private readonly room: RoomView) {
    for (const name of ['obstacleAdded', 'obstacleChanged'] as const) {
      room.on(name, ({ id }) => this.wallsRaisedAt.set(id, clockTime()));
    }
    room.on('obstacleRemoved', ({ id }) => this.wallsRaisedAt.delete(id));
    room.on('agentAdded', (agent) => {
      agent.on('snapped', (cause) => cause === 'teleported' && this.showBlink(agent));
    });
    room.on('agentRemoved', (agent) => this.showLeaving(agent));
  }

  showShots(shots: Status['shots']): void {
    for (const ids of shots) {
      const [from, to] = ids.map((id) => this.room.agents.get(id));
      if (!from || !to || kindOf(from.id) === 'wolf') continue;
      const size = kindOf(from.id) === 'minion' ? 0.12 : 0.26;
      this.effects.shot(raised(from, 0.75), () => raised(to, 0.45), coloursOf(teamOf(from.id)), size);
    }
  }

  draw(hero: OwnAgent | undefined, health: Status['health']): void {
    const { pen, camera, room } = this;
    const time = clockTime();
    if (hero) camera.follow(hero.position, time - this.drawnAt);
    this.drawnAt = time;
    camera.aim(pen);
    const { view } = camera;
    const onStage = grown(view, TALLEST_FIGURE);
    const agents = [...room.agents.values()].filter(({ position }) => contains(onStage, position.x, position.z));
    const heroes = agents.filter(({ id }) => kindOf(id) === 'hero');

    this.terrain.draw(pen, camera);
    for (const thicket of THICKETS) if (overlaps(thicket, onStage)) drawThicket(pen, thicket, time);
    this.fog.draw(pen, view, room);
    for (const each of heroes) this.drawRoute(each, each === hero ? GOLD : coloursOf(teamOf(each.id)).main);
    this.drawFigures(agents, time);
    this.effects.draw(pen);
    for (const agent of agents) {
      const share = Math.min(1, (health[agent.id] ?? Infinity) / KINDS[kindOf(agent.id)].health);
      if (share < 1 || heroes.includes(agent)) drawHealth(pen, agent, share);
    }
    for (const each of heroes) this.drawName(each);
    if (hero) this.drawServerPlace(hero);
    this.minimap.draw(room, view);
  }

  private drawFigures(agents: GameAgent[], time: number): void {
    const { pen } = this;
    const walls = [...this.room.obstacles.values()].filter(({ id }) => kindOf(id) === 'hero');
    const figures = [
      ...walls.map((wall) => ({
        z: wall.position.z,
        draw: () => drawWall(pen, wall, time - (this.wallsRaisedAt.get(wall.id) ?? 0)),
      })),
      ...agents.map((agent) => ({ z: agent.position.z, draw: () => this.drawMoving(agent, time) })),
    ];
    for (const { draw } of figures.sort((a, b) => a.z - b.z)) draw();
  }

  private drawMoving(agent: GameAgent, time: number): void {
    const { position, velocity, move, id } = agent;
    const isDashing =
      vector.length(velocity) > 2.5 * KINDS.hero.speed || (move.strategy === Strategy.DASH && agent.isMoving);
    if (isDashing) this.effects.streak(this.lastDrawn.get(agent) ?? position, position, coloursOf(teamOf(id)));
    this.lastDrawn.set(agent, position);
    this.pen.globalAlpha = isInBrush(position) ? 0.6 : 1;
    drawAgent(this.pen, agent, time);
    this.pen.globalAlpha = 1;
  }

  /** What the daemon has said of a hero's way: all of one's own, and a slice of an enemy's. */
  private drawRoute({ serverPosition, cornersAhead, move }: GameAgent, colour: string): void {
    const end = cornersAhead.at(-1);
    if (!end || move.strategy === Strategy.SLIDE) return;
    this.pen.setLineDash([0, 0.7]);
    // From its end, so that the dots stay where they are.
    line(this.pen, colour, 0.24, coordinatesOf([serverPosition, ...cornersAhead].reverse()));
    this.pen.setLineDash([]);
    if (!move.continues) ring(this.pen, colour, 0.1, end.x, end.z, 0.6, 0.38);
  }

  private drawName(hero: GameAgent): void {
    const { playerId } = this.room;
    const name = hero.id === playerId ? 'You' : teamOf(hero.id) === teamOf(playerId) ? 'Ally' : 'Enemy';
    label(this.pen, name, coloursOf(teamOf(hero.id)).light, hero.position.x, raised(hero, 1).z - 0.65);
  }

  private drawServerPlace({ position, serverPosition }: OwnAgent): void {
    if (vector.distance(position, serverPosition) < NOTICEABLE_GAP) return;
    ring(this.pen, '#fff', 0.09, serverPosition.x, serverPosition.z, 0.8, 0.48);
    label(this.pen, 'daemon', '#fff', serverPosition.x, serverPosition.z + 1.3, 10);
  }

  private showBlink(agent: GameAgent): void {
    const colours = coloursOf(teamOf(agent.id));
    for (const place of [this.lastDrawn.get(agent), agent.position]) if (place) this.effects.burst(place, colours, 2.2);
  }

  private showLeaving({ id, position }: GameAgent): void {
    const colours = coloursOf(teamOf(id));
    const isEnemyHero = kindOf(id) === 'hero' && teamOf(id) !== teamOf(this.room.playerId);
    if (isEnemyHero) this.effects.lastSeen(position, colours);
    else this.effects.burst(position, colours, 0.5 + KINDS[kindOf(id)].radius * 1.5);
  }
}
