import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type WebSocket, WebSocketServer } from 'ws';

const MAX_MESSAGE_BYTES = 1024;

const FILES = [
  { path: '/', name: 'index.html', type: 'text/html' },
  { path: '/style.css', name: 'style.css', type: 'text/css' },
  { path: '/main.js', name: 'main.js', type: 'text/javascript' },
  { path: '/main.js.map', name: 'main.js.map', type: 'application/json' },
];

const HEADERS = {
  'Content-Security-Policy':
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self' ws://127.0.0.1:*; " +
    "img-src data:; frame-ancestors 'none'",
  'Cross-Origin-Resource-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
  'Cache-Control': 'no-store',
};

// Another site can point a name of its own at loopback, so the name counts too.
const namesLoopback = ({ headers }: IncomingMessage): boolean =>
  /^(127\.0\.0\.1|localhost)(:\d+)?$/.test(headers.host ?? '');

// A browser lets any page open a WebSocket to any port, but says truly whose page it is.
const isFromOwnPage = (request: IncomingMessage): boolean =>
  namesLoopback(request) && request.headers.origin === `http://${request.headers.host ?? ''}`;

/** Serves the page from a folder, on loopback, and hands over each of its sockets. Resolves to the page's address. */
export async function serveSite(folder: URL, port: number, onSocket: (socket: WebSocket) => void): Promise<string> {
  const files = FILES.map((file) => ({ ...file, body: readFileSync(new URL(file.name, folder)) }));
  const server = createServer((request, response) => {
    const file = files.find(({ path }) => path === request.url?.split('?')[0]);
    if (!namesLoopback(request)) response.writeHead(403).end('Open this page as 127.0.0.1 or localhost.\n');
    else if (!file) response.writeHead(404).end('There is no such file.\n');
    else response.writeHead(200, { ...HEADERS, 'Content-Type': `${file.type}; charset=utf-8` }).end(file.body);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const verifyClient = ({ req }: { req: IncomingMessage }): boolean => isFromOwnPage(req);
  new WebSocketServer({ server, verifyClient, maxPayload: MAX_MESSAGE_BYTES }).on('connection', onSocket);
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
}
