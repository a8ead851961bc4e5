import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { CHECKOUT, NAVGATED } from '../../tests/support/daemon.js';

export const LANES = join(CHECKOUT, 'navdata/lanes.json');

/** Starts the battle server as `make play` does, with a temporary folder of its own, until the test ends. */
export async function launch(test, ...options) {
  const folder = mkdtempSync(join(tmpdir(), 'navgate test '));
  const program = fileURLToPath(new URL('../dist/server.js', import.meta.url));
  const settings = { env: { ...process.env, TMPDIR: folder }, stdio: ['ignore', 'pipe', 'inherit'] };
  const server = spawn(process.execPath, [program, ...options, NAVGATED, LANES], settings);
  const exit = once(server, 'exit');
  test.after(async () => {
    server.kill();
    await exit;
    rmSync(folder, { recursive: true });
  });
  for await (const line of createInterface(server.stdout)) {
    const [address] = /http:\S+/.exec(line) ?? [];
    if (address) return { address, server, exit, folder };
  }
  throw new Error('The battle server printed no address.');
}
