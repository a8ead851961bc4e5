import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { GameClient, OwnAgent, toMetres, toWire, webSocket } from 'navgate';
import { ControlClient, tcp, tls } from 'navgate/node';
import { WebSocket } from 'ws';
import { PATIENT, until } from './checks.js';
import { gridObj } from './grid-level.js';

export const SECRET = 'a secret that is long enough for any daemon';
export const CHECKOUT = fileURLToPath(new URL('../../../..', import.meta.url));
export const NAVGATED = join(process.env.NAVGATE_BIN ?? join(CHECKOUT, 'build/bin'), 'navgated');

const FILES = {
  secret: SECRET,
  'grid.obj': gridObj(),
  'grid.json':
    '{"parts": [{"name": "grid", "file": "grid.obj"}], "links": [{"start": [13, 0, 23], "end": [13, 0, 27]}]}',
  'field.obj': 'v 0 0 0\nv 0 0 40\nv 40 0 40\nv 40 0 0\nf 1 2 3 4\n',
  // The grid twice: as a shore, and as a deck that is welded to it.
  'harbour.json': JSON.stringify({
    weld: 0.1,
    parts: [
      { name: 'shore', file: 'grid.obj' },
      { name: 'deck', file: 'grid.obj', position: [48, 0, 0] },
    ],
  }),
};

/** A throwaway self-signed certificate for 127.0.0.1 and navgate.invalid, and its key, as one PEM text. */
export function newCertificate() {
  const request =
    'req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1,DNS:navgate.invalid -keyout - -out -';
  return execFileSync('openssl', request.split(' '), { encoding: 'utf8', stdio: 'pipe' });
}

/** The real daemon on loopback, with the maps "grid", "field" and "harbour", and a control client for it. */
export class Daemon {
  addresses = { clients: '127.0.0.1:0', control: '127.0.0.1:0', websocket: '127.0.0.1:0' };
  folder = mkdtempSync(join(tmpdir(), 'navgate-'));
  clients = [];
  violations = [];

  /** It stops when the test ends. */
  static async start(test, options = {}) {
    const daemon = Object.assign(new Daemon(), { options });
    test.after(() => daemon.dispose());
    for (const [name, text] of Object.entries(FILES)) writeFileSync(join(daemon.folder, name), text);
    if (options.certificate) writeFileSync(join(daemon.folder, 'tls.pem'), options.certificate, { mode: 0o600 });
    await daemon.launch();
    daemon.control = await ControlClient.connect(daemon.endpoint('control'), SECRET, PATIENT);
    daemon.control.on('violation', (violation) => daemon.violations.push(violation));
    return daemon;
  }

  /** One of its ports, or a proxy in front of that. */
  endpoint(port, address = this.addresses[port]) {
    const { certificate: ca } = this.options;
    if (port !== 'websocket') return ca ? tls(address, { authority: ca }) : tcp(address);
    class Trusting extends WebSocket {
      constructor(url) {
        super(url, { ca });
      }
    }
    return webSocket(`${ca ? 'wss' : 'ws'}://${address}/play`, Trusting);
  }

  async createRoom(name, map) {
    const room = this.control.room(name);
    await Promise.all([room.createRoom({ map }), room.watchRoom()]);
    return room;
  }

  async join(room, playerId, endpoint = this.endpoint('clients')) {
    const [{ roomMap }, { ticket }] = await Promise.all([room.getRoom(), room.admitPlayer({ playerId })]);
    const client = await GameClient.connect(endpoint, ticket, roomMap.mapVersion, PATIENT);
    this.clients.push(client);
    return client;
  }

  /** Joins with an agent whose id is the player's. */
  async play(room, playerId, position, ground, endpoint) {
    await spawnAgent(room, playerId, playerId, position);
    const client = await this.join(room, playerId, endpoint);
    client.room.ground = ground;
    await until(() => client.room.agents.get(playerId) instanceof OwnAgent, client);
    return { client, agent: client.room.agents.get(playerId) };
  }

  /** Comes back on the same ports. */
  async restart(signal) {
    await this.stop(signal);
    await this.launch();
  }

  async launch() {
    const { certificate, keepsState } = this.options;
    const config = {
      listen: {
        ...this.addresses,
        admin: '127.0.0.1:0',
        tls: certificate && { certificate: 'tls.pem', key: 'tls.pem' },
      },
      control_secret_file: 'secret',
      state_directory: keepsState ? 'state' : undefined,
      drain_seconds: 0,
      maps: { grid: 'grid.json', field: 'field.obj', harbour: 'harbour.json' },
    };
    writeFileSync(join(this.folder, 'config.json'), JSON.stringify(config));
    this.process = spawn(NAVGATED, ['--config', 'config.json'], {
      cwd: this.folder,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    this.exit = once(this.process, 'exit');
    const log = [];
    const { clients, control, websocket } = await new Promise((resolve, reject) => {
      createInterface(this.process.stderr)
        .on('line', (line) => (line.includes('"event":"ready"') ? resolve(JSON.parse(line)) : log.push(line)))
        .on('close', () => reject(new Error(`navgated ended:\n${log.join('\n')}`)));
    });
    this.addresses = { clients, control, websocket };
  }

  async stop(signal) {
    this.process.kill(signal);
    await this.exit;
  }

  async dispose() {
    for (const client of [...this.clients, this.control]) client?.close();
    await this.stop('SIGKILL');
    rmSync(this.folder, { recursive: true });
  }
}

export function spawnAgent(room, agentId, owner, position) {
  return room.spawnAgent({ agentId, owner, position: toWire(position), speed: 5000 });
}

export async function positionOf(room, agentId) {
  return toMetres((await room.getAgent({ agentId })).position);
}
