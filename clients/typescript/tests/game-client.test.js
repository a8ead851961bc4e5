import assert from 'node:assert/strict';
import test from 'node:test';
import { GameClient, Reason, Strategy, toWire, vector } from 'navgate';
import { tls } from 'navgate/node';
import { near, PATIENT, record, until } from './support/checks.js';
import { Daemon, newCertificate, positionOf, spawnAgent } from './support/daemon.js';
import { at, gridMesh, openField } from './support/grid-level.js';
import { LagProxy } from './support/lag-proxy.js';

const MIDDLE = { x: 20, y: 0, z: 20 };
const PORTS = ['clients', 'websocket'];

const tower = (obstacleId, center) => ({ obstacleId, shape: { center: toWire(center), radius: 2000 } });

/** Walks there, and waits for the daemon to agree. */
async function walk(room, { client, agent }, goal) {
  await until(() => client.state === 'connected' && agent.isConfirmed, client);
  agent.walkTo(goal);
  await until(async () => vector.distance(await positionOf(room, agent.id), goal) < 0.01, client);
}

test('players on TLS and on a secure WebSocket see each other, and an enemy comes in slices', async (t) => {
  const daemon = await Daemon.start(t, { certificate: newCertificate() });
  const room = await daemon.createRoom('room', 'grid');
  const watcher = await daemon.join(room, 1, daemon.endpoint('websocket'));
  const walker = await daemon.play(room, 2, at(1, 1));
  await room.setTraits({ agentId: 2, traits: { teams: 2 } });
  await until(() => watcher.room.agents.has(2), watcher);
  const seen = watcher.room.agents.get(2);
  const moves = record(seen, ['moveStarted'], (move) => move.continues);
  walker.agent.walkTo(at(1, 12));
  await until(() => vector.distance(seen.position, at(1, 12)) < 0.01 && !seen.isMoving, walker.client, watcher);
  assert.equal(moves[0], 'moveStarted true');
});

test('a refusal says why, and spends no ticket', async (t) => {
  const daemon = await Daemon.start(t);
  const room = await daemon.createRoom('room', 'grid');
  const [{ roomMap }, { ticket }] = await Promise.all([room.getRoom(), room.admitPlayer({ playerId: 1 })]);
  for (const port of PORTS) {
    const connect = (...login) => GameClient.connect(daemon.endpoint(port), ...login, PATIENT);
    await assert.rejects(connect(ticket, 'another'), { failure: 'refused', reason: Reason.MAP_MISMATCH });
    await assert.rejects(connect('00'.repeat(32), roomMap.mapVersion), { message: /UNAUTHORIZED/ });
  }
  const client = await GameClient.connect(daemon.endpoint('clients'), ticket, roomMap.mapVersion, PATIENT);
  const heard = record(client, ['dropped', 'closed'], (error) => Reason[error.reason]);
  await room.removePlayer({ playerId: 1 });
  await until(() => client.state === 'closed', client);
  assert.deepEqual(heard, ['closed REMOVED']);
});

test('a new map must be confirmed', async (t) => {
  const daemon = await Daemon.start(t);
  const room = await daemon.createRoom('room', 'grid');
  const player = await daemon.play(room, 1, at(1, 1));
  const heard = record(player.agent, ['refused'], (_, reason) => Reason[reason]);
  await room.changeMap({ map: 'field' });
  await until(() => player.client.room.map.map === 'field', player.client);
  player.agent.walkTo(at(1, 2));
  await until(() => heard.length > 0, player.client);
  assert.deepEqual(heard, ['refused MAP_MISMATCH']);
  player.client.confirmMap(player.client.room.map.mapVersion);
  await walk(room, player, at(1, 2));
});

test('the corners of every shape are where the daemon cuts it', async (t) => {
  const daemon = await Daemon.start(t);
  const room = await daemon.createRoom('room', 'field');
  const client = await daemon.join(room, 1);
  const isGround = (point) =>
    room.samplePosition({ position: toWire(point), maxDistance: 1 }).then(Boolean, () => false);
  const points = [
    [-1, -2],
    [4, -2],
    [4, 3],
    [3, 3],
    [3, 1],
    [-1, 1],
  ].map(([x, z]) => toWire({ x, y: 0, z }));
  const shapes = [{ width: 6000, length: 1000 }, { radius: 3000 }, { radius: 4000, halfAngleDegrees: 50 }, { points }];
  for (const [index, form] of shapes.entries()) {
    const shape = { ...form, center: toWire(MIDDLE), direction: { x: 3, z: -4 } };
    await room.changeObstacles({ removed: [index + 1], set: [{ obstacleId: index + 2, shape }] });
    await until(() => client.room.obstacles.has(index + 2), client);
    const [obstacle] = client.room.obstacles.values();
    assert.ok(obstacle.corners.length >= 4);
    for (const [side, corner] of obstacle.corners.entries()) {
      const [from, to] = [obstacle.toWorld(obstacle.corners.at(side - 1)), obstacle.toWorld(corner)];
      const across = vector.scale(vector.unit(vector.cross(vector.subtract(to, from), { x: 0, y: 1, z: 0 })), 0.12);
      const [left, right] = [vector.add, vector.subtract].map((shift) => shift(vector.lerp(from, to, 0.5), across));
      assert.notEqual(await isGround(left), await isGround(right));
      assert.ok(obstacle.isInTheWay(left, right) && !obstacle.isInTheWay(from, to));
    }
  }
});

test('the game hears of each obstacle once and before the move that it causes, also across a drop', async (t) => {
  const daemon = await Daemon.start(t);
  const proxy = await LagProxy.start(t, daemon.addresses.clients);
  const room = await daemon.createRoom('room', 'field');
  await spawnAgent(room, 2, 0, MIDDLE);
  await room.changeObstacles({ set: [tower(1, at(5, 5)), tower(2, at(5, 30))] });
  const client = await daemon.join(room, 1, daemon.endpoint('clients', proxy.address));
  const heard = record(client.room, ['obstacleAdded', 'obstacleChanged', 'obstacleRemoved'], ({ id }) => id);
  client.room.on('agentAdded', (agent) => agent.on('moveStarted', () => heard.push('move')));
  const hear = async (...expected) => {
    await until(() => heard.length >= expected.length, client);
    assert.deepEqual(heard.splice(0), expected);
  };
  await hear('obstacleAdded 1', 'obstacleAdded 2');
  await room.changeObstacles({ set: [tower(1, MIDDLE)] });
  await hear('obstacleChanged 1', 'move');
  proxy.cut();
  await room.changeObstacles({ removed: [1] });
  await hear('obstacleRemoved 1');
  assert.deepEqual([...client.room.obstacles.keys()], [2]);
});

test('a player whose game does not carve walks round an obstacle with no correction', async (t) => {
  const daemon = await Daemon.start(t);
  const room = await daemon.createRoom('room', 'field');
  await room.changeObstacles({ set: [tower(1, MIDDLE)] });
  const player = await daemon.play(room, 1, at(16, 20), openField);
  const heard = record(player.agent, ['corrected']);
  await until(() => player.client.room.obstacles.size > 0, player.client);
  await walk(room, player, { x: 23, y: 0, z: 20.5 });
  assert.deepEqual([heard, player.agent.claimCount], [[], 1]);
});

test('players outlast an upgrade and a crash', async (t) => {
  const daemon = await Daemon.start(t, { keepsState: true });
  const room = await daemon.createRoom('room', 'grid');
  const join = (port, index) => daemon.play(room, index + 1, at(1, 1), gridMesh, daemon.endpoint(port));
  const players = await Promise.all(PORTS.map(join));
  const heard = players.map(({ client }) => record(client, ['dropped', 'resumed']));
  const resumptions = record(daemon.control, ['resumed'], String);
  for (const [round, signal] of ['SIGTERM', 'SIGKILL'].entries()) {
    await daemon.restart(signal);
    await until(() => resumptions.length > round);
    assert.equal(daemon.control.lostTime > 0, signal === 'SIGKILL');
    await room.resumeRoom();
    await until(() => heard.every((events) => events.length === 2 * round + 2), ...players.map(({ client }) => client));
    await Promise.all(players.map((player) => walk(room, player, at(1, 2 + round))));
  }
  for (const events of heard) assert.deepEqual(events, ['dropped', 'resumed', 'dropped', 'resumed']);
  assert.deepEqual([resumptions, daemon.violations], [['resumed false', 'resumed false'], []]);
});

test('players follow their room to another daemon, and wait for the import', async (t) => {
  const options = { certificate: newCertificate() };
  const [source, target] = await Promise.all([Daemon.start(t, options), Daemon.start(t, options)]);
  const proxies = await Promise.all(PORTS.map((port) => LagProxy.start(t, target.addresses[port])));
  const room = await source.createRoom('room', 'grid');
  const join = (port, index) => source.play(room, index + 1, at(1, 1), gridMesh, source.endpoint(port));
  const players = await Promise.all(PORTS.map(join));
  const snapshot = await room.exportRoom({ successor: proxies[0].address, websocketSuccessor: proxies[1].address });
  await until(() => proxies.every((proxy) => proxy.accepted >= 2), ...players.map(({ client }) => client));
  const moved = target.control.room('room');
  await moved.importRoom(snapshot);
  await Promise.all(players.map((player) => walk(moved, player, at(1, 2))));
  assert.deepEqual(
    players.map(({ client }) => client.endpoint.address),
    [proxies[0].address, `wss://${proxies[1].address}/play`],
  );
});

test('a daemon that is not trusted is not shown the ticket', async (t) => {
  const start = () => Daemon.start(t, { certificate: newCertificate() });
  const [source, target] = await Promise.all([start(), start()]);
  const connect = (trust) => GameClient.connect(tls(source.addresses.clients, trust), '00'.repeat(32), '', PATIENT);
  const authority = source.options.certificate;
  await assert.rejects(connect(), { failure: 'tls' });
  await assert.rejects(connect({ authority, serverName: 'other.invalid' }), { failure: 'tls' });
  await assert.rejects(connect({ authority, serverName: 'navgate.invalid' }), { failure: 'refused' });
  const room = await source.createRoom('room', 'grid');
  const { client, agent } = await source.play(room, 1, at(1, 1));
  await room.moveAgent({ agentId: 1, strategy: Strategy.LINE, target: toWire(at(1, 2)) });
  await target.control.room('room').importRoom(await room.exportRoom({ successor: target.addresses.clients }));
  await until(() => client.state === 'closed' && vector.distance(agent.position, at(1, 2)) < 0.01, client);
  assert.equal(client.lastError.failure, 'tls');
  near(agent.serverPosition, at(1, 2));
});
