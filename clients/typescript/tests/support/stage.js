import { create } from '@bufbuild/protobuf';
import { Reason, RoomView, Strategy, toWire, vector } from 'navgate';
import { MoveSchema, RoomMapSchema, ServerMessageSchema } from 'navgate/protocol';
import { gameSettings } from '../../dist/settings.js';

export const FRAME = 0.01;
export const PLAYER = 7;
export const CATCH_UP_SPEED = 5 * 2.25;

export const wireTime = (time) => BigInt(Math.round(time * 1000));

/** A move of agent 1. */
export function through(strategy, speed, start, points) {
  const steps = points.map((point, index) => vector.subtract(toWire(point), toWire(points[index - 1] ?? vector.ZERO)));
  const distance = Math.round(steps.slice(1).reduce((sum, step) => sum + vector.length(step), 0));
  return create(MoveSchema, {
    agentId: 1,
    strategy,
    speed: speed * 1000,
    startTime: wireTime(start),
    corners: steps.flatMap(({ x, y, z }) => [x, y, z]),
    distance,
    duration: strategy === Strategy.TELEPORT ? 0 : Math.ceil(distance / speed),
  });
}

/** A room view with a scripted server and a clock that the test turns. The two clocks agree. */
export class Stage {
  sent = [];
  snaps = [];
  refusals = [];
  now = 100;
  /** The highest level speed that the agent has been shown at. */
  topSpeed = 0;
  version = 0n;

  constructor(ground, settings = {}) {
    this.room = new RoomView(PLAYER, create(RoomMapSchema), gameSettings(settings), ({ value }) =>
      this.sent.push(value),
    );
    this.room.ground = ground;
    this.greet();
  }

  get agent() {
    return this.room.agents.get(1);
  }

  greet() {
    this.receive('welcome', { playerId: PLAYER, roomMap: {}, serverTime: wireTime(this.now) });
  }

  add(position, owner = 0) {
    const move = { ...through(Strategy.STOP, 5, this.now, [position]), version: ++this.version };
    this.receive('agent', { agentId: 1, owner, speed: 5000, move });
    this.agent.on('snapped', (cause) => this.snaps.push(cause));
    this.agent.on('refused', (_, reason) => this.refusals.push(Reason[reason]));
    return this.agent;
  }

  /** A walk at 5 m/s that began some seconds ago. */
  walk(age, ...points) {
    return through(Strategy.NAV_MOVE, 5, this.now - age, points);
  }

  describe(changes) {
    this.receive('agent', { ...this.agent.description, move: this.agent.move, ...changes });
  }

  commit(move, changes) {
    this.receive('move', { ...move, version: ++this.version, epoch: this.agent.move.epoch, ...changes });
  }

  reject({ sequence }, reason) {
    this.receive('moveRejected', { agentId: 1, sequence, reason, current: this.agent.move });
  }

  /** Takes a frame of no length. */
  receive(name, value) {
    this.frame(0, () => this.deliver(name, value));
  }

  /** Within a frame. */
  deliver(name, value) {
    this.room.receive(create(ServerMessageSchema, { body: { case: name, value } }), this.now, this.now);
  }

  frame(time, during) {
    this.room.beginFrame((this.now += time));
    during?.();
    this.room.endFrame();
    this.topSpeed = Math.max(this.topSpeed, vector.length(vector.flat(this.agent?.velocity ?? vector.ZERO)));
  }

  run(time, afterEach) {
    for (let frame = 0; frame < Math.round(time / FRAME); frame++) {
      this.frame(FRAME);
      afterEach?.();
    }
  }
}
