import { Reason } from './navgate/v1/move_pb.js';

export type Failure =
  /** The server said no, or said goodbye. `reason` says why. */
  | 'refused'
  /** The connection could not be made, or has ended. */
  | 'closed'
  /** The TLS handshake failed, or the server's certificate is not trusted. */
  | 'tls'
  /** The server sent something that the protocol does not allow. */
  | 'malformed'
  | 'timedOut'
  /** One of this library's queues is full. */
  | 'overflow';

/** Why a request or a connection failed. */
export class NavgateError extends Error {
  override readonly name = 'NavgateError';
  readonly failure: Failure;
  /** The server's reason. `NONE` unless the failure is `refused`. */
  readonly reason: Reason;

  constructor(failure: Failure, message: string, details: { reason?: Reason; cause?: unknown } = {}) {
    super(message, details.cause === undefined ? {} : { cause: details.cause });
    this.failure = failure;
    this.reason = details.reason ?? Reason.NONE;
  }
}

export function refusal(reason: Reason, detail: string): NavgateError {
  const name = reason in Reason ? Reason[reason] : `reason ${reason}`;
  return new NavgateError('refused', `navgate refused: ${name}${detail && `: ${detail}`}`, { reason });
}

export function malformed(what: string, cause?: unknown): NavgateError {
  return new NavgateError('malformed', `The server sent ${what}. Check the port, and whether it expects TLS.`, {
    cause,
  });
}

export function closedByCaller(): NavgateError {
  return new NavgateError('closed', 'The client was closed.');
}

/** Whether connecting again could help. */
export function isPassing(error: NavgateError): boolean {
  return error.failure === 'refused'
    ? [Reason.TIMED_OUT, Reason.OVERLOADED, Reason.LIMIT_EXCEEDED, Reason.MOVED].includes(error.reason)
    : error.failure !== 'tls' && error.failure !== 'malformed';
}

/** An endpoint may throw anything, as a browser does for an address that its page may not reach. */
export function asNavgateError(cause: unknown): NavgateError {
  return cause instanceof NavgateError ? cause : new NavgateError('closed', String(cause), { cause });
}
