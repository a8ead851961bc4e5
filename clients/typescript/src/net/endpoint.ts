import { malformed, type NavgateError } from '../error.js';

/** `resuming`: dropped, and connecting again. */
export type ConnectionState = 'connected' | 'resuming' | 'closed';

/** Called after `Endpoint.open` has returned. Calls that follow `closed` or `Channel.close` are ignored. */
export interface ChannelListener {
  opened(): void;
  /** The next piece of the stream. It may end anywhere, and the listener keeps it. */
  received(bytes: Uint8Array): void;
  closed(error: NavgateError): void;
}

/** One connection's stream of bytes. */
export interface Channel {
  /** How many bytes wait to be written. */
  unsent(): number;
  send(bytes: Uint8Array): void;
  close(): void;
}

/** One of a daemon's ports, and the way to reach it. Write your own for another transport. */
export interface Endpoint {
  readonly address: string;
  open(listener: ChannelListener): Channel;
  /** The address of a `MOVED` goodbye, secured no worse than this one. Throws a NavgateError if it is unfit. */
  movedTo(address: string): Endpoint;
}

/** Reads HOST:PORT or [IPV6]:PORT. */
export function splitAddress(address: string): { host: string; port: number } | undefined {
  const [, name, ipv6, port] = /^(?:([\w.-]+)|\[([0-9a-f:.]+)\]):(\d{1,5})$/i.exec(address) ?? [];
  const host = name ?? ipv6;
  return host !== undefined && Number(port) > 0 && Number(port) <= 65535 ? { host, port: Number(port) } : undefined;
}

export function unfitSuccessor(): NavgateError {
  return malformed('an address to move to that this transport cannot use');
}
