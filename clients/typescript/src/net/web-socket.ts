import { malformed, NavgateError } from '../error.js';
import { type Channel, type ChannelListener, type Endpoint, splitAddress, unfitSuccessor } from './endpoint.js';

/** What is used of a WebSocket. The browser's has it, and so has that of the `ws` package. */
interface Socket {
  binaryType: string;
  readonly bufferedAmount: number;
  addEventListener(name: 'open' | 'error', handler: () => void): void;
  addEventListener(name: 'message', handler: (event: { data: unknown }) => void): void;
  addEventListener(name: 'close', handler: (event: { code: number }) => void): void;
  send(bytes: Uint8Array): void;
  close(): void;
}

export type WebSocketClass = new (url: string) => Socket;

function parse(address: string): URL | undefined {
  try {
    const url = new URL(address);
    return ['ws:', 'wss:'].includes(url.protocol) && !url.hash ? url : undefined;
  } catch {
    return undefined;
  }
}

function open(socket: Socket, address: string, listener: ChannelListener): Channel {
  socket.binaryType = 'arraybuffer';
  socket.addEventListener('open', () => listener.opened());
  socket.addEventListener('message', ({ data }) => {
    if (data instanceof ArrayBuffer) listener.received(new Uint8Array(data));
    else listener.closed(malformed('a text message'));
  });
  // A browser keeps the cause from scripts, and shows it in its console.
  socket.addEventListener('error', () => {
    listener.closed(new NavgateError('closed', `The WebSocket to ${address} failed.`));
  });
  socket.addEventListener('close', ({ code }) => {
    listener.closed(new NavgateError('closed', `The WebSocket to ${address} was closed with code ${code}.`));
  });
  return { unsent: () => socket.bufferedAmount, send: (bytes) => socket.send(bytes), close: () => socket.close() };
}

/**
 * The daemon's `listen.websocket` port, or a proxy in front of it.
 * @param address A `ws://` or `wss://` URL. Over `ws://`, anyone on the way can read tickets.
 * @param socketClass For Node before 22, which has no WebSocket: that of the `ws` package.
 */
export function webSocket(
  address: string,
  socketClass = (globalThis as { WebSocket?: WebSocketClass }).WebSocket,
): Endpoint {
  const url = parse(address);
  if (!url) throw new RangeError(`"${address}" is not a ws:// or wss:// URL.`);
  if (!socketClass) throw new TypeError('There is no WebSocket here. Pass that of the ws package, or use tcp or tls.');
  return {
    address: url.href,
    open: (listener) => open(new socketClass(url.href), url.host, listener),
    movedTo(successor) {
      const next = parse(
        splitAddress(successor) ? `${url.protocol}//${successor}${url.pathname}${url.search}` : successor,
      );
      if (!next) throw unfitSuccessor();
      if (url.protocol === 'wss:' && next.protocol === 'ws:') {
        throw new NavgateError('tls', `The room moved to ${next.host}, which would take the ticket in plain text.`);
      }
      return webSocket(next.href, socketClass);
    },
  };
}
