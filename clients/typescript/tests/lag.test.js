// The real daemon behind the lag proxy, in real time. A busy machine adds lag of its own, so each player measures the
// lag that it really had, and excuses, with a count, a correction that follows more lag than the daemon allows for.
import assert from 'node:assert/strict';
import test from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { Condition, Correction, Strategy, vector } from 'navgate';
import { seeded } from './support/checks.js';
import { Daemon } from './support/daemon.js';
import { gridMesh, randomPoint } from './support/grid-level.js';
import { LagProxy } from './support/lag-proxy.js';

const PLAYERS = 120;
const WANTED_CLAIMS = 10_000;
// The daemon's lag_credit_ms and slow_grace_ms, less a little for what the player cannot measure.
const LONGEST_HOLD_UP = 0.48;
const LONGEST_ROUND_TRIP = 0.7;
const LONGEST_FRAME = 0.2;
const EXCUSED_FOR = 2;

/** An honest player who clicks, steers and leaps, and is slowed, hastened, rooted and knocked back. */
class Bot {
  believed = 0;
  excused = 0;
  falseCorrections = [];
  diary = [];
  sentAt = new Map();
  stick = { heading: 0, turnRate: 0, push: 0 };
  nextChoice = 0;
  leastDelay = Infinity;
  lastOverLag = -Infinity;
  grantCount = 0;

  constructor(room, { client, agent }) {
    Object.assign(this, { room, client, agent, random: seeded(agent.id) });
    agent.on('moveStarted', (move) => this.judge(move));
  }

  get now() {
    return this.client.room.now;
  }

  play() {
    const { agent, client, stick } = this;
    if (this.now >= this.nextChoice) this.choose();
    if (this.grant && agent.use(this.grant, randomPoint(this.random))) this.grant = undefined;
    stick.heading += stick.turnRate * client.room.frameTime;
    agent.steer(vector.scale({ x: Math.sin(stick.heading), y: 0, z: Math.cos(stick.heading) }, stick.push));
    client.update();
    assert.equal(client.state, 'connected', client.lastError);
    if (this.sentAt.has(agent.sequence)) return;
    this.sentAt.set(agent.sequence, this.now);
    this.note({ sent: agent.sequence, from: agent.predictedPosition, speed: agent.speed });
  }

  pick(...choices) {
    return choices[Math.floor(this.random() * choices.length)];
  }

  choose() {
    const { agent, random } = this;
    const roll = random() * 20;
    this.nextChoice = this.now + 0.2 + 2 * random();
    if (roll < 9) this.stick.push = 0;
    if (roll < 8) agent.walkTo(randomPoint(random), this.pick(0, 0, 0, 2));
    else if (roll < 9) agent.stop();
    else if (roll < 14)
      this.stick = { heading: random() * 7, turnRate: this.pick(-2, -1, 0, 1, 2), push: this.pick(0.5, 1, 1) };
    // The daemon may refuse an order, and those still open when the test ends reject.
    else this.meddle(roll - 14).catch(() => undefined);
  }

  async meddle(roll) {
    const { room } = this;
    const agentId = this.agent.id;
    if (roll < 2) {
      const strategy = this.pick(Strategy.DASH, Strategy.JUMP, Strategy.TELEPORT);
      const grant = { agentId, grantId: ++this.grantCount, strategy, range: 6000, speed: 15000, lifetime: 5000 };
      await room.grant(grant);
      this.grant = grant;
    } else if (roll < 4) {
      await room.setSpeed({ agentId, speed: this.pick(2500, 5000, 5000, 7000) });
    } else if (roll < 5) {
      await room.setCondition({ agentId, condition: Condition.ROOTED, duration: 300 });
    } else {
      await room.moveAgent({
        agentId,
        strategy: Strategy.KNOCKBACK,
        relative: true,
        target: { x: 3000 },
        speed: 12000,
      });
    }
  }

  judge(move) {
    const started = Number(move.startTime) / 1000;
    const sentAt = this.sentAt.get(move.sequence);
    this.note(move);
    if (this.client.room.frameTime > LONGEST_FRAME) this.lastOverLag = this.now;
    if (move.sequence === 0) {
      if (this.client.room.clock.seconds - started > LONGEST_HOLD_UP + 0.1) this.lastOverLag = this.now;
      return;
    }
    // The two clocks differ by a constant, so this is the claim's time on the way, plus that constant.
    const delay = started - sentAt;
    this.leastDelay = Math.min(this.leastDelay, delay);
    if (delay - this.leastDelay > LONGEST_HOLD_UP || this.now - sentAt > LONGEST_ROUND_TRIP)
      this.lastOverLag = this.now;
    if (!(move.corrections & Correction.SOURCE_REPLACED)) this.believed++;
    else if (this.now - this.lastOverLag < EXCUSED_FOR) this.excused++;
    else
      this.falseCorrections.push(
        JSON.stringify(this.diary, (_, value) => (typeof value === 'bigint' ? Number(value) : value)),
      );
  }

  note(entry) {
    this.diary = [...this.diary.slice(-20), [Math.round(this.client.room.clock.milliseconds), entry]];
  }
}

test('no false correction in 10,000 claims, half of them over WebSockets', { timeout: 600_000 }, async (t) => {
  const daemon = await Daemon.start(t);
  const ports = ['clients', 'websocket'];
  const proxies = await Promise.all(ports.map((port) => LagProxy.start(t, daemon.addresses[port], { stalls: true })));
  const random = seeded(1);
  const pairs = Array.from({ length: PLAYERS / 2 }, async (_, pair) => {
    const places = ports.map(() => randomPoint(random));
    const room = await daemon.createRoom(`room ${pair}`, 'grid');
    const join = (port, side) =>
      daemon.play(room, 2 * pair + side + 1, places[side], gridMesh, daemon.endpoint(port, proxies[side].address));
    return (await Promise.all(ports.map(join))).map((player) => new Bot(room, player));
  });
  const bots = (await Promise.all(pairs)).flat();
  const total = (count) => bots.reduce((sum, bot) => sum + count(bot), 0);
  while (total((bot) => bot.believed) < WANTED_CLAIMS && total((bot) => bot.falseCorrections.length) === 0) {
    bots.forEach((bot) => bot.play());
    await sleep(20, undefined, { signal: t.signal });
  }
  const stalls = proxies[0].stalls + proxies[1].stalls;
  t.diagnostic(
    `${total((bot) => bot.believed)} claims believed through ${stalls} stalls; ` +
      `${total((bot) => bot.excused)} corrections after lag beyond the allowance; ${daemon.violations.length} violations in all`,
  );
  assert.deepEqual(
    bots.flatMap((bot) => bot.falseCorrections),
    [],
  );
});
