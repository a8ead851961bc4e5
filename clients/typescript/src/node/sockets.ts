import { connect as connectPlain, isIP, type Socket } from 'node:net';
import { connect as connectSecure } from 'node:tls';
import { NavgateError } from '../error.js';
import { type Channel, type ChannelListener, type Endpoint, splitAddress, unfitSuccessor } from '../net/endpoint.js';

const FLUSH_MILLISECONDS = 1000;
const KEEP_ALIVE_MILLISECONDS = 10_000;

function open(socket: Socket, isSecure: boolean, address: string, listener: ChannelListener): Channel {
  let isShakingHands = false;
  socket.on('connect', () => {
    isShakingHands = isSecure;
    socket.setNoDelay().setKeepAlive(true, KEEP_ALIVE_MILLISECONDS);
  });
  socket.on(isSecure ? 'secureConnect' : 'connect', () => {
    isShakingHands = false;
    listener.opened();
  });
  socket.on('data', (bytes: Uint8Array) => listener.received(bytes));
  socket.on('error', (cause: NodeJS.ErrnoException) => {
    // A daemon that is restarting hangs up in mid-handshake, which says nothing of its certificate.
    const isDistrust = isShakingHands && cause.code !== 'ECONNRESET' && cause.code !== 'EPIPE';
    const text = `The connection to ${address} failed: ${cause.message || String(cause.code)}.`;
    listener.closed(
      isDistrust
        ? new NavgateError('tls', `${text} Check the host name and the trusted certificate.`, { cause })
        : new NavgateError('closed', text, { cause }),
    );
  });
  socket.on('close', () => listener.closed(new NavgateError('closed', `${address} closed the connection.`)));
  return {
    unsent: () => socket.writableLength,
    send: (bytes) => socket.write(bytes),
    close() {
      if (socket.connecting || isShakingHands) socket.destroy();
      else socket.end();
      setTimeout(() => socket.destroy(), FLUSH_MILLISECONDS).unref();
    },
  };
}

function endpoint(address: string, isSecure: boolean, connect: (host: string, port: number) => Socket): Endpoint {
  const place = splitAddress(address);
  if (!place) throw new RangeError(`"${address}" is not HOST:PORT or [IPV6]:PORT.`);
  return {
    address,
    open: (listener) => open(connect(place.host, place.port), isSecure, address, listener),
    movedTo(successor) {
      if (!splitAddress(successor)) throw unfitSuccessor();
      return endpoint(successor, isSecure, connect);
    },
  };
}

/** HOST:PORT, unencrypted: anyone on the way can read tickets and secrets. */
export function tcp(address: string): Endpoint {
  // Node 18 would try only the first of localhost's addresses.
  return endpoint(address, false, (host, port) => connectPlain({ host, port, autoSelectFamily: true }));
}

export interface Trust {
  /** The PEM text of the certificate that the server's must lead to. Left out: any that Node trusts. */
  readonly authority?: string | Uint8Array;
  /** The name that the server's certificate must have, here and wherever the room moves. Left out: the host. */
  readonly serverName?: string;
}

/** HOST:PORT under TLS. */
export function tls(address: string, { authority, serverName }: Trust = {}): Endpoint {
  // Node would take an empty one to mean its own list.
  if (authority?.length === 0) throw new RangeError('The authority is empty. Give a PEM certificate, or none.');
  const ca = authority === undefined ? undefined : Buffer.from(authority);
  return endpoint(address, true, (host, port) => {
    const servername = serverName ?? (isIP(host) ? undefined : host);
    const options = { host, port, ca, servername, autoSelectFamily: true };
    return connectSecure(options);
  });
}
