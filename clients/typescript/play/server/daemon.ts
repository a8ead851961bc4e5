import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { CLEARANCE } from '../rules.js';

const ANY_PORT = '127.0.0.1:0';
const KEPT_LOG_LINES = 20;

/** A navgated of this program's own, on free loopback ports, with its files in a temporary folder. */
export class Daemon {
  addresses = { clients: ANY_PORT, control: ANY_PORT, admin: ANY_PORT, websocket: ANY_PORT };
  private readonly folder = mkdtempSync(join(tmpdir(), 'navgate-play-'));
  /** Undefined while it is meant to be down. */
  private child: ChildProcess | undefined;
  private isRestarting = false;

  /** @param onLost Called if it ends without being asked to. */
  constructor(
    private readonly program: string,
    private readonly map: string,
    private readonly onLost: (error: Error) => void,
  ) {}

  get secret(): string {
    return readFileSync(join(this.folder, 'navgate.secret'), 'utf8');
  }

  /** Resolves to its process id once it is ready. A second start takes the ports of the first. */
  start(): Promise<number> {
    const config = {
      listen: this.addresses,
      maps: { lanes: this.map },
      profiles: { default: { radius: CLEARANCE, unreachable: 'approach' }, building: {} },
      state_directory: 'state',
    };
    const file = join(this.folder, 'navgate.json');
    writeFileSync(file, JSON.stringify(config));
    // In a group of its own, so that Ctrl+C stops this program first, which then stops it.
    const child = spawn(this.program, ['--config', file], { stdio: ['ignore', 'ignore', 'pipe'], detached: true });
    this.child = child;
    let log: string[] = [];
    child.on('error', this.onLost).on('close', () => {
      if (this.child === child) this.onLost(new Error(`navgated has ended. Its last words:\n${log.join('\n')}`));
    });
    return new Promise((resolve) => {
      createInterface(child.stderr).on('line', (line) => {
        log = [...log.slice(-KEPT_LOG_LINES), line];
        if (!line.includes('"event":"ready"')) return;
        const { clients, control, admin, websocket } = JSON.parse(line) as Daemon['addresses'];
        this.addresses = { clients, control, admin, websocket };
        resolve(child.pid ?? 0);
      });
    });
  }

  /** SIGTERM has it save its rooms, and the next one restores them. Undefined if a restart is under way. */
  async restart(): Promise<{ oldProcess: number; newProcess: number } | undefined> {
    const old = this.child;
    if (!old?.pid || this.isRestarting) return undefined;
    [this.child, this.isRestarting] = [undefined, true];
    old.kill('SIGTERM');
    await once(old, 'exit');
    const newProcess = await this.start();
    this.isRestarting = false;
    return { oldProcess: old.pid, newProcess };
  }

  /** Synchronous, so that it can run as the program exits. */
  remove(): void {
    this.child?.kill('SIGKILL');
    this.child = undefined;
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
