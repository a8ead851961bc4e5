import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { seconds, seeded } from './checks.js';

const DELAY = 0.075;
const JITTER = 0.015;
const STALL = 0.4;

/** Listens on loopback until the test ends. Resolves to the address. */
export async function listen(test, onConnection) {
  const sockets = new Set();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket.on('error', () => undefined));
    onConnection(socket);
  });
  test.after(() => {
    sockets.forEach((socket) => socket.destroy());
    server.close();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `127.0.0.1:${server.address().port}`;
}

/**
 * Relays loopback connections with 75 ms, give or take 15, added each way. A stall holds both directions of a
 * connection for 400 ms on top of that, and then delivers everything at once.
 */
export class LagProxy {
  random = seeded(1);
  links = new Set();
  accepted = 0;
  stalls = 0;

  /** With `stalls`, each connection stalls every 2 to 4 seconds. */
  static async start(test, target, { stalls = false } = {}) {
    const proxy = new LagProxy();
    proxy.address = await listen(test, (socket) => proxy.accept(socket, target, stalls));
    const pump = setInterval(() => proxy.links.forEach((link) => proxy.deliver(link)), 2);
    test.after(() => {
      clearInterval(pump);
      proxy.cut();
    });
    return proxy;
  }

  /** Drops every connection, and what was on its way. */
  cut() {
    this.links.forEach((link) => this.drop(link));
  }

  accept(client, target, stalls) {
    const [host, port] = target.split(':');
    const server = connect({ host, port, noDelay: true }).on('error', () => undefined);
    const link = { stallEnd: 0, nextStall: stalls ? seconds() + 4 * this.random() : Infinity };
    link.lanes = [this.lane(link, client, server), this.lane(link, server, client)];
    this.links.add(link);
    this.accepted++;
  }

  lane(link, from, to) {
    const chunks = [];
    const hold = (bytes) => {
      chunks.push({ due: Math.max(seconds(), link.stallEnd) + DELAY + JITTER * (2 * this.random() - 1), bytes });
    };
    from.on('data', hold).on('close', () => hold(undefined));
    return { to, chunks };
  }

  deliver(link) {
    const now = seconds();
    if (now >= link.nextStall) {
      [link.stallEnd, link.nextStall] = [now + STALL, now + 2 + 2 * this.random()];
      this.stalls++;
    }
    for (const { to, chunks } of link.lanes) {
      const due = [];
      while (chunks[0]?.due <= now) due.push(chunks.shift().bytes);
      if (due[0]) to.write(Buffer.concat(due.filter(Boolean)));
      if (due.includes(undefined)) to.end();
    }
    if (link.lanes.every(({ to, chunks }) => to.closed && chunks.length === 0)) this.drop(link);
  }

  drop(link) {
    link.lanes.forEach(({ to }) => to.destroy());
    this.links.delete(link);
  }
}
