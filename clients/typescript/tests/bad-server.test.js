import assert from 'node:assert/strict';
import test from 'node:test';
import { create } from '@bufbuild/protobuf';
import { sizeDelimitedEncode } from '@bufbuild/protobuf/wire';
import { GameClient, Reason, webSocket } from 'navgate';
import { ControlClient, tcp, tls } from 'navgate/node';
import { ControlMessageSchema, ServerMessageSchema } from 'navgate/protocol';
import { WebSocket } from 'ws';
import { FrameReader } from '../dist/net/frames.js';
import { PATIENT, record, seeded, until } from './support/checks.js';
import { listen } from './support/lag-proxy.js';

const frame = (name, value, schema = ServerMessageSchema) =>
  sizeDelimitedEncode(schema, create(schema, { body: { case: name, value } }));

const WELCOME = frame('welcome', { playerId: 1, roomMap: {}, resumeTicket: Uint8Array.of(1) });

/** A server that answers the first bytes of each connection with these. */
async function answering(t, ...frames) {
  return tcp(await listen(t, (socket) => socket.once('data', () => socket.write(Buffer.concat(frames)))));
}

async function connect(t, endpoint, settings) {
  const client = await GameClient.connect(endpoint, '00', '', { ...PATIENT, ...settings });
  t.after(() => client.close());
  return client;
}

test('frames may be split anywhere', () => {
  const frames = [0, 1, 127, 128, 20000, 0].map((size) => new Uint8Array(size).fill(size % 251));
  const counts = [[0], [1], [127], [128, 1], [0xa0, 0x9c, 1], [0]];
  const stream = Buffer.concat(frames.flatMap((bytes, index) => [Uint8Array.from(counts[index]), bytes]));
  for (const most of [1, 3, 200, 50000]) {
    const [reader, random, read] = [new FrameReader(), seeded(most), []];
    for (let at = 0; at < stream.length;)
      read.push(...reader.read(stream.subarray(at, (at += Math.ceil(random() * most)))));
    assert.deepEqual(read, frames);
  }
});

test('a broken message ends the connection for good, and says what it was', async (t) => {
  const cases = [
    [Uint8Array.of(0xff, 0xff, 0xff, 0x7f), /frame longer/],
    [new Uint8Array(9).fill(0x80), /frame longer/],
    [Uint8Array.of(2, 0x0a, 0x7f), /does not decode/],
    [WELCOME, /second Welcome/],
    [frame('agent', { agentId: 1 }), /whole corners/],
    [frame('move', { corners: [1, 2, 3, 4] }), /whole corners/],
    [frame('moveRejected', { current: { corners: [1, 2, 3], linkSegments: [0] } }), /link beyond/],
    [frame('obstacles', { set: [{ obstacleId: 1 }] }), /without a shape/],
    [frame('goodbye', { reason: Reason.MOVED, address: 'nowhere' }), /address to move to/],
  ];
  for (const [bytes, message] of cases) {
    const client = await connect(t, await answering(t, WELCOME, bytes));
    await until(() => client.state !== 'connected', client);
    assert.deepEqual([client.state, client.lastError.failure], ['closed', 'malformed']);
    assert.match(client.lastError.message, message);
  }
  await assert.rejects(connect(t, await answering(t, frame('pong', {}))), /pong before Welcome/);
  await assert.rejects(connect(t, await answering(t, frame('welcome', {}))), /without a map/);
});

test('a message of a newer server is passed over', async (t) => {
  const agent = frame('agent', { agentId: 5, move: { corners: [0, 0, 0] } });
  const client = await connect(t, await answering(t, WELCOME, Uint8Array.of(3, 0xfa, 0x07, 0), agent));
  await until(() => client.room.agents.has(5), client);
  assert.equal(client.state, 'connected');
});

test('silence is a time-out, before the greeting and after it', async (t) => {
  await assert.rejects(connect(t, await answering(t), { connectTimeout: 0.05 }), { failure: 'timedOut' });
  const client = await connect(t, await answering(t, WELCOME), { pingInterval: 0.02, answerTimeout: 0.05 });
  const heard = record(client, ['dropped', 'resumed'], (error) => error?.failure);
  await until(() => heard.length >= 2, client);
  assert.deepEqual(heard.slice(0, 2), ['dropped timedOut', 'resumed']);
});

test('resuming gives up in the end', async (t) => {
  let connections = 0;
  const address = await listen(t, (socket) => socket.once('data', () => socket.end(connections++ ? '' : WELCOME)));
  const client = await connect(t, tcp(address), { resumeTimeout: 0.1 });
  const heard = record(client, ['dropped', 'resumed', 'closed']);
  await until(() => client.state === 'closed', client);
  assert.deepEqual(heard, ['dropped', 'closed']);
});

test('a game that reads nothing is dropped, and does not grow without end', async (t) => {
  const flood = Buffer.concat([WELCOME, ...Array(70_000).fill(frame('agentGone', {}))]);
  let hasHungUp = false;
  const address = await listen(t, (socket) =>
    socket
      .resume()
      .on('close', () => (hasHungUp = true))
      .write(flood),
  );
  const client = await connect(t, tcp(address));
  await until(() => hasHungUp);
  client.update();
  assert.deepEqual([client.state, client.lastError.failure], ['resuming', 'overflow']);
});

test('a control request that gets no reply rejects, and the silent connection is dropped', async () => {
  const greeting = frame('reply', { id: 1n, body: { case: 'authenticated', value: {} } }, ControlMessageSchema);
  // It answers within the same turn, so that only the request can time out.
  const endpoint = {
    address: 'mock',
    open(listener) {
      queueMicrotask(() => listener.opened());
      const replies = [greeting];
      return { unsent: () => 0, send: () => listener.received(replies.pop() ?? new Uint8Array()), close() {} };
    },
  };
  const control = await ControlClient.connect(endpoint, 'secret', {
    ...PATIENT,
    answerTimeout: 0.05,
    resumeTimeout: 0,
  });
  const heard = record(control, ['closed'], (error) => error.failure);
  await assert.rejects(control.room('room').getRoom(), /getRoom got no reply/);
  await until(() => heard.length > 0);
  assert.deepEqual([heard, control.state], [['closed timedOut'], 'closed']);
});

test('addresses are checked, and a room never moves from wss to ws', () => {
  const secure = webSocket('wss://a.invalid/play?x=1', WebSocket);
  assert.equal(secure.movedTo('[::1]:9').address, 'wss://[::1]:9/play?x=1');
  assert.equal(secure.movedTo('wss://b.invalid/other').address, 'wss://b.invalid/other');
  assert.throws(() => secure.movedTo('ws://b.invalid/'), { failure: 'tls' });
  assert.throws(() => secure.movedTo('https://b.invalid/'), { failure: 'malformed' });
  const mistakes = [
    () => webSocket('127.0.0.1:1', WebSocket),
    () => tcp('host'),
    () => tcp('host:70000'),
    () => tls('host:1', { authority: '' }),
  ];
  for (const mistake of mistakes) assert.throws(mistake, RangeError);
});
