import assert from 'node:assert/strict';
import test from 'node:test';
import { Reason, Strategy, toMetres, toWire } from 'navgate';
import { ControlClient } from 'navgate/node';
import { near, PATIENT, record, until } from './support/checks.js';
import { Daemon, SECRET, spawnAgent } from './support/daemon.js';
import { at } from './support/grid-level.js';

test('requests resolve to their replies, and events come by name', async (t) => {
  const daemon = await Daemon.start(t);
  const room = await daemon.createRoom('room', 'grid');
  const heard = record(daemon.control, ['move', 'arrived'], (event, name) => `${name} ${event.agentId}`);
  const [agent, move] = await Promise.all([
    spawnAgent(room, 3, 0, at(1, 1)),
    room.moveAgent({ agentId: 3, strategy: Strategy.NAV_MOVE, target: toWire(at(1, 2)) }),
  ]);
  near(toMetres(agent.position), at(1, 1));
  assert.equal(move.distance, 1000);
  await until(() => heard.includes('arrived room 3'));
  assert.equal(heard.at(-2), 'move room 3');
  assert.equal(await room.despawnAgent({ agentId: 3 }), undefined);
  await daemon.control.reload();
});

test('a refusal or a bad field rejects, and the connection goes on', async (t) => {
  const daemon = await Daemon.start(t);
  const room = await daemon.createRoom('room', 'grid');
  await assert.rejects(room.getAgent({ agentId: 9 }), { name: 'NavgateError', reason: Reason.NOT_FOUND });
  await assert.rejects(room.spawnAgent({ agentId: 1, position: { x: 0.5 } }), /Vec3\.x/);
  assert.deepEqual((await room.getRoom()).agents, []);
  await assert.rejects(ControlClient.connect(daemon.endpoint('control'), 'wrong', PATIENT), {
    reason: Reason.UNAUTHORIZED,
  });
});

test('the code that awaits a reply runs before the handlers of later events', async (t) => {
  const daemon = await Daemon.start(t);
  const room = await daemon.createRoom('room', 'grid');
  await spawnAgent(room, 1, 0, at(1, 1));
  const order = record(daemon.control, ['move']);
  const listing = room.getRoom().then(() => order.push('listing'));
  await Promise.all([listing, room.moveAgent({ agentId: 1, strategy: Strategy.STOP })]);
  await until(() => order.includes('move'));
  assert.deepEqual(order.slice(-2), ['listing', 'move']);
});

test('it hears that another connection closed a room', async (t) => {
  const daemon = await Daemon.start(t);
  await daemon.createRoom('room', 'grid');
  const heard = record(daemon.control, ['roomClosed'], String);
  const other = await ControlClient.connect(daemon.endpoint('control'), `\ufeff${SECRET}\r\n`, PATIENT);
  await other.room('room').closeRoom();
  other.close();
  await until(() => heard.length > 0);
  assert.deepEqual(heard, ['roomClosed room']);
  await assert.rejects(other.room('room').getRoom(), { failure: 'closed' });
});

test('after a restart it watches its rooms again, or says that they are lost', async (t) => {
  for (const keepsState of [true, false]) {
    const daemon = await Daemon.start(t, { keepsState });
    const room = await daemon.createRoom('room', 'grid');
    const heard = record(daemon.control, ['dropped', 'resumed', 'move'], (value) => (value === true ? 'lost' : ''));
    await daemon.stop(keepsState ? 'SIGTERM' : 'SIGKILL');
    await until(() => daemon.control.state === 'resuming');
    await assert.rejects(room.getRoom(), { failure: 'closed' });
    await daemon.launch();
    await until(() => heard.length === 2);
    assert.deepEqual(heard, ['dropped', keepsState ? 'resumed' : 'resumed lost']);
    if (!keepsState) continue;
    await Promise.all([spawnAgent(room, 1, 0, at(1, 1)), room.moveAgent({ agentId: 1, strategy: Strategy.STOP })]);
    await until(() => heard.includes('move'));
  }
});
