import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { get } from 'node:http';
import test from 'node:test';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { Strategy, toWire } from 'navgate';
import { ControlClient, tcp } from 'navgate/node';
import { WebSocket } from 'ws';
import { PATIENT, until } from '../../tests/support/checks.js';
import { NAVGATED } from '../../tests/support/daemon.js';
import { LANES, launch } from './launch.js';

function knock(address, options = { origin: new URL(address).origin }) {
  const socket = new WebSocket(address.replace('http', 'ws'), options);
  const news = [];
  socket.on('message', (data) => news.push(JSON.parse(data)));
  return { socket, news };
}

async function fetchAs(address, host, path = '/') {
  const [response] = await once(get(address, { path, headers: { host }, agent: false }), 'response');
  return response.resume();
}

test('only its own page may use the battle server', async (t) => {
  const { address } = await launch(t);
  const { host, hostname, port } = new URL(address);
  const foreign = `elsewhere.invalid:${port}`;
  assert.equal(hostname, '127.0.0.1');
  assert.match((await fetchAs(address, host)).headers['content-security-policy'], /frame-ancestors 'none'/);
  assert.equal((await fetchAs(address, `localhost:${port}`)).statusCode, 200);
  assert.equal((await fetchAs(address, foreign)).statusCode, 403);
  for (const path of ['/server.js', '/../package.json'])
    assert.equal((await fetchAs(address, host, path)).statusCode, 404);
  const strangers = [
    {},
    { origin: 'null' },
    { origin: 'http://elsewhere.invalid' },
    { origin: 'http://127.0.0.1:1' },
    { origin: `http://${foreign}`, headers: { host: foreign } },
  ];
  for (const options of strangers) await assert.rejects(once(knock(address, options).socket, 'open'), /401/);
});

test('a bad message or an eleventh player closes only that socket, and Ctrl+C leaves nothing', async (t) => {
  const { address, server, exit, folder } = await launch(t);
  const players = Array.from({ length: 10 }, () => knock(address));
  await until(() => players.every(({ news }) => news.length > 0));
  assert.match(String((await once(knock(address).socket, 'close'))[1]), /match is full/);
  for (const text of ['{', 'null', '{"type":"wall","angle":1e999}', ' '.repeat(2000)]) {
    const { socket } = players.pop();
    socket.send(text);
    assert.ok([1008, 1009].includes((await once(socket, 'close'))[0]));
  }
  const [{ socket, news }] = players;
  socket.send('{"type":"restart"}');
  await until(() => news.some(({ type }) => type === 'restarted'));
  const { newProcess } = news.find(({ type }) => type === 'restarted');
  news.length = 0;
  await until(() => news.some(({ type }) => type === 'status'));
  server.kill('SIGINT');
  assert.deepEqual([await exit, readdirSync(folder)], [[0, null], []]);
  // A process that has ended has no program, whether or not anyone has waited for it.
  await until(() => !existsSync(`/proc/${newProcess}/exe`));
});

test('heroes fight and come back, minions march, and a fallen core starts a new round', async (t) => {
  const path = (name) => fileURLToPath(new URL(name, import.meta.url));
  const entryPoints = [path('../server/match.ts'), path('../server/daemon.ts')];
  buildSync({
    entryPoints,
    bundle: true,
    platform: 'node',
    format: 'esm',
    packages: 'external',
    outdir: path('../dist'),
  });
  const [{ Match }, { Daemon }] = await Promise.all([import('../dist/match.js'), import('../dist/daemon.js')]);
  const daemon = new Daemon(NAVGATED, LANES, assert.ifError);
  await daemon.start();
  const control = await ControlClient.connect(tcp(daemon.addresses.control), daemon.secret, PATIENT);
  t.after(() => {
    control.close();
    daemon.remove();
  });
  const match = await Match.create(control, '', true);
  const room = control.room('three-lanes');
  const news = [];
  const [blue, red] = [match.join((item) => news.push(item)), match.join(() => undefined)];
  // The game's clock runs as fast as the test ticks.
  const playUntil = (condition) => until(() => match.tick().then(condition));
  const find = (kind, team) => [...match.army.units.values()].find((unit) => unit.kind === kind && unit.team === team);
  const put = ({ id }, x, z) =>
    room.moveAgent({ agentId: id, strategy: Strategy.TELEPORT, target: toWire({ x, y: 0, z }) });
  const hasFallen = ({ id }) => news.some(({ type, unit }) => type === 'fell' && unit === id);

  await playUntil(() => blue.hero && red.hero);
  assert.ok(!(red.id in news.at(-1).health), 'a page is told nothing of an enemy that its team does not see');
  await Promise.all([put(blue, 4, 4), put(red, 7, 4)]);
  await playUntil(() => news.at(-1).shots?.some(([from, to]) => from === red.id && to === blue.id));
  blue.hero.health = 1;
  await playUntil(() => hasFallen(blue));
  assert.ok(!blue.hero && news.at(-1).respawnsIn > 0);
  await playUntil(() => blue.hero && news.at(-1).skills?.dash.grant);

  await playUntil(() =>
    [...match.army.units.values()].some((unit) => unit.kind === 'minion' && unit.position.x > 53 && unit.team === 0),
  );

  const core = find('core', 1);
  await room.despawnAgent({ agentId: core.id });
  await playUntil(() => room.getAgent({ agentId: core.id }).then(Boolean, () => false));
  core.health = 1;
  await playUntil(() => hasFallen(core) || (blue.hero && put(blue, 146, 50).then(() => false)));
  await playUntil(() => find('core', 1));
});
