// The battle server of `make play`. It starts a daemon, serves the page and keeps the rules.
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { ControlClient, tcp } from 'navgate/node';
import type { WebSocket } from 'ws';
import type { Wish } from '../messages.js';
import { Daemon } from './daemon.js';
import { Match, MAX_PLAYERS, TICK } from './match.js';
import { serveSite } from './site.js';

const USAGE = 'Usage: server.js [--port NUMBER] [--no-minions] NAVGATED LANES_JSON';
const MAX_UNSENT_BYTES = 1 << 20;
const POLICY_VIOLATION = 1008;

function fail(error: unknown): never {
  console.error(error instanceof Error ? error.message : error);
  process.exit(1);
}

function readWish(text: string): Wish | undefined {
  try {
    const { type, angle } = JSON.parse(text) as Record<string, unknown>;
    if (type === 'wall' && typeof angle === 'number' && Number.isFinite(angle)) return { type, angle };
    return type === 'pack' || type === 'restart' ? { type } : undefined;
  } catch {
    return undefined;
  }
}

function seat(socket: WebSocket, match: Match, daemon: Daemon): void {
  // A close follows every error.
  socket.on('error', () => undefined);
  const player = match.join((news) => {
    if (socket.bufferedAmount > MAX_UNSENT_BYTES) socket.terminate();
    else socket.send(JSON.stringify(news));
  });
  if (!player) {
    socket.close(
      POLICY_VIOLATION,
      `The match is full: it has ${MAX_PLAYERS} players. Close a tab, and reload this one.`,
    );
    return;
  }
  socket.on('close', () => match.leave(player));
  socket.on('message', (data: Buffer) => {
    const wish = readWish(data.toString());
    if (!wish) socket.close(POLICY_VIOLATION, 'The battle server knows no such message.');
    else if (wish.type === 'wall') player.raiseWall(match.time, wish.angle);
    else if (wish.type === 'pack') player.callPack(match.time);
    else daemon.restart().then((done) => done && match.announce({ type: 'restarted', ...done }), fail);
  });
}

async function main(): Promise<never> {
  const options = { port: { type: 'string' }, 'no-minions': { type: 'boolean' } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const [program, map] = positionals;
  const port = values.port ?? '0';
  if (!program || !map || !/^\d+$/.test(port)) fail(USAGE);

  const daemon = new Daemon(resolve(program), resolve(map), fail);
  process.on('exit', () => daemon.remove());
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT']) process.on(signal, () => process.exit());
  await daemon.start();

  const control = await ControlClient.connect(tcp(daemon.addresses.control), daemon.secret);
  control.on('closed', fail);
  control.on('resumed', (lostRooms) => lostRooms && fail('The daemon came back without the room.'));
  const match = await Match.create(control, `ws://${daemon.addresses.websocket}/`, !values['no-minions']);
  const address = await serveSite(new URL('.', import.meta.url), Number(port), (socket) => seat(socket, match, daemon));
  console.log(`\n  Play at  ${address}\n\n  A second tab joins as the enemy. Ctrl+C stops everything.\n`);
  for (;;) await Promise.all([match.tick(), sleep(TICK * 1000)]);
}

main().catch(fail);
