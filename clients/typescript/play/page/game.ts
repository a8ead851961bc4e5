import { Correction, type GameAgent, type GameClient, OwnAgent, Strategy, type Vector, vector } from 'navgate';
import type { Move } from 'navgate/protocol';
import type { News, Status, Wish } from '../messages.js';
import { kindOf, KINDS, type Skill, teamOf } from '../rules.js';
import { Controls } from './controls.js';
import { element, find } from './dom.js';
import { Scene } from './draw/scene.js';
import { Guide } from './guide.js';
import { showStatus, showTeam, teamName } from './hud.js';
import type { LanesMesh } from './lanes-mesh.js';

const CHEAT_FACTOR = 2.2;
const CLAIMS_TO_HAVE_MOVED = 2;
const WOLVES_TO_SURROUND = 5;
const FAR = 100;
const DESK_HELP = 'Click the ground, or steer with W A S D. Keys 1 to 4 are skills. Your hero shoots by itself.';
const TOUCH_HELP = 'Tap the ground, or drag to steer. The four buttons are skills. Your hero shoots by itself.';

const RULES: Record<string, string> = {
  odometer: 'farther than the hero could have walked in that time',
  leash: 'too far from where everyone else sees the hero',
  ground: 'a place that is not on the ground',
};

/** Joins the controls, the daemon's room and the battle server's news to what is shown. */
export class Game {
  private readonly guide = new Guide();
  private readonly scene: Scene;
  private readonly controls: Controls;
  private readonly cheat = element('#cheat', HTMLInputElement);
  private status: Status | undefined;
  /** Sent to the daemon already, though the battle server may still list it. */
  private readonly usedGrants = new Map<Strategy, number>();
  private goal: Vector | undefined;
  private timesCaught = 0;
  private droppedAt = 0;
  /** Each half of a restart's report comes by its own connection. */
  private restart: { processes?: string; milliseconds?: number } = {};

  constructor(
    private readonly client: GameClient,
    private readonly mesh: LanesMesh,
    private readonly wish: (wish: Wish) => void,
  ) {
    const { room } = client;
    room.ground = mesh;
    this.scene = new Scene(room);
    this.controls = new Controls(this.scene.camera, {
      walkTo: (point) => this.walkTo(point),
      cast: (skill, aim) => this.cast(skill, aim),
    });
    showTeam(teamOf(room.playerId));
    room.on('agentAdded', (agent) => this.watch(agent));
    room.on('obstacleAdded', ({ id }) => id === room.playerId && this.guide.complete('wall'));
    client.on('dropped', () => (this.droppedAt = performance.now()));
    client.on('resumed', () => {
      this.reportRestart({ milliseconds: performance.now() - this.droppedAt });
    });
    this.explainSwitches();
    this.guide.say(
      `You are ${teamName(teamOf(room.playerId))}`,
      matchMedia('(pointer: coarse)').matches ? TOUCH_HELP : DESK_HELP,
    );
  }

  private get hero(): OwnAgent | undefined {
    const agent = this.client.room.agents.get(this.client.room.playerId);
    return agent instanceof OwnAgent ? agent : undefined;
  }

  update(): void {
    const { hero, controls } = this;
    if (hero) {
      // The cheat is a real one: it overwrites the speed in this page's memory, and the library then claims too much.
      hero.description.speed = KINDS.hero.speed * 1000 * (this.cheat.checked ? CHEAT_FACTOR : 1);
      hero.steer(controls.stick);
      if (!vector.isZero(controls.stick)) this.goal = undefined;
      if (hero.claimCount >= CLAIMS_TO_HAVE_MOVED) this.guide.complete('move');
    }
    this.client.update();
  }

  draw(): void {
    this.scene.draw(this.hero, this.status?.health ?? {});
  }

  hear(news: News): void {
    if (news.type === 'status') this.takeStatus(news);
    else if (news.type === 'caught') this.reportCheat(news);
    else if (news.type === 'fell') this.reportFall(news.unit);
    else if (news.type === 'restarted') {
      this.reportRestart({
        processes: `Process ${news.oldProcess} saved the room and ended; ${news.newProcess} restored it.`,
      });
    }
  }

  private walkTo(point: Vector): void {
    this.goal = this.mesh.nearest(point);
    if (!this.goal) return;
    this.hero?.walkTo(this.goal);
    this.scene.effects.click(this.goal);
  }

  private cast(skill: Skill, aim?: Vector): void {
    const { hero } = this;
    if (!hero) return;
    const from = hero.predictedPosition;
    const towards = aim ?? vector.add(from, vector.scale(hero.facing, FAR));
    const grant = this.status?.skills[skill].grant;
    if (skill === 'wall') this.wish({ type: 'wall', angle: Math.atan2(towards.z - from.z, towards.x - from.x) });
    if (skill === 'pack') this.wish({ type: 'pack' });
    if (!grant || this.usedGrants.get(grant.strategy) === grant.grantId) return;
    const range = grant.range / 1000;
    const ahead = vector.add(from, vector.scale(vector.unit(vector.subtract(towards, from)), range));
    if (!hero.use(grant, skill === 'blink' ? this.mesh.landing(from, towards, range) : ahead)) return;
    this.usedGrants.set(grant.strategy, grant.grantId);
    this.goal = undefined;
  }

  private watch(agent: GameAgent): void {
    if (!(agent instanceof OwnAgent)) return;
    agent.on('moveStarted', ({ strategy, grantId }) => {
      if (grantId) this.guide.complete(strategy === Strategy.DASH ? 'dash' : 'blink');
    });
    agent.on('refused', (strategy) => this.usedGrants.delete(strategy));
    agent.on('corrected', (move) => this.cheatAgain(agent, move));
  }

  /** Once corrected, the library follows the daemon's honest route. A cheat would not leave it at that. */
  private cheatAgain(hero: OwnAgent, move: Move): void {
    if (this.cheat.checked && this.goal && move.corrections & Correction.SOURCE_REPLACED) hero.walkTo(this.goal);
  }

  private takeStatus(status: Status): void {
    this.status = status;
    this.scene.showShots(status.shots);
    if (status.isHidden) this.guide.complete('brush');
    if (status.wolvesAround >= WOLVES_TO_SURROUND) this.guide.complete('pack');
    if (status.enemyPlayers > 0) this.guide.complete('enemy');
    showStatus(this.client, this.hero, status, this.timesCaught);
  }

  private explainSwitches(): void {
    find('#restart').addEventListener('click', () => this.wish({ type: 'restart' }));
    for (const name of ['lag', 'cheat']) {
      const input = element(`#${name}`, HTMLInputElement);
      input.addEventListener('change', () => {
        if (input.checked) this.guide.say(input.dataset.title ?? '', input.dataset.why ?? '');
      });
    }
  }

  private reportCheat({ hero, claimed, expected, rule }: Extract<News, { type: 'caught' }>): void {
    const isOwn = hero === this.client.room.playerId;
    if (isOwn) this.timesCaught++;
    this.scene.effects.caught(claimed, expected);
    this.guide.say(
      isOwn ? 'Caught' : `${teamName(teamOf(hero))} was caught cheating`,
      `${isOwn ? 'This' : 'Its'} page claimed a place ${vector.distance(claimed, expected).toFixed(1)} m off: ` +
        `${RULES[rule] ?? rule}. The daemon put the hero back, and told the battle server.`,
      'alarm',
    );
  }

  private reportFall(unit: number): void {
    const [loser, winner] = [teamName(teamOf(unit)), teamName(1 - teamOf(unit))];
    if (kindOf(unit) === 'core') this.guide.say(`${winner} wins`, `${loser}'s core has fallen. A new round begins.`);
    else if (kindOf(unit) === 'tower') this.guide.say(`${loser} lost a tower`, 'Its ground can be walked again.');
    else if (unit !== this.client.room.playerId) this.guide.say(`A ${loser} hero fell`, 'It comes back in a moment.');
  }

  private reportRestart(half: Game['restart']): void {
    const { processes, milliseconds } = Object.assign(this.restart, half);
    if (processes === undefined || milliseconds === undefined) return;
    this.restart = {};
    const resumed = `This page was back after ${Math.round(milliseconds)} ms, and nothing was lost.`;
    this.guide.say('A new daemon has the match', `${processes} ${resumed}`);
  }
}
