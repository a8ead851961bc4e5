import { type DescMessage, fromBinary, type MessageShape } from '@bufbuild/protobuf';
import { malformed, NavgateError } from '../error.js';
import type { Channel, Endpoint } from './endpoint.js';
import { FrameReader } from './frames.js';

const MAX_UNSENT_BYTES = 64 << 20;

export interface ConnectionListener<Message> {
  opened(): void;
  /** A NavgateError that this throws closes the connection. */
  received(message: Message): void;
  /** Called once, whichever side closes. */
  closed(error: NavgateError): void;
}

/** A stream of messages. It closes itself unless `markGreeted` is called in time. */
export class Connection<Incoming extends DescMessage> {
  private readonly frames = new FrameReader();
  private readonly channel: Channel;
  private readonly greetingTimer: ReturnType<typeof setTimeout>;
  private isClosed = false;

  constructor(
    endpoint: Endpoint,
    connectTimeout: number,
    private readonly schema: Incoming,
    private readonly listener: ConnectionListener<MessageShape<Incoming>>,
  ) {
    this.channel = endpoint.open({
      opened: () => {
        if (!this.isClosed) listener.opened();
      },
      received: (bytes) => this.read(bytes),
      closed: (error) => this.close(error),
    });
    this.greetingTimer = setTimeout(() => {
      this.close(new NavgateError('timedOut', `${endpoint.address} did not answer within ${connectTimeout} s.`));
    }, connectTimeout * 1000);
  }

  markGreeted(): void {
    clearTimeout(this.greetingTimer);
  }

  /** After a close it does nothing. */
  send(frame: Uint8Array): void {
    if (this.isClosed) return;
    if (this.channel.unsent() <= MAX_UNSENT_BYTES) this.channel.send(frame);
    else this.close(new NavgateError('overflow', `The server has left ${MAX_UNSENT_BYTES} bytes unread.`));
  }

  close(cause: NavgateError): void {
    if (this.isClosed) return;
    this.isClosed = true;
    clearTimeout(this.greetingTimer);
    this.channel.close();
    this.listener.closed(cause);
  }

  private read(bytes: Uint8Array): void {
    try {
      for (const frame of this.frames.read(bytes)) {
        if (this.isClosed) return;
        this.listener.received(this.decode(frame));
      }
    } catch (error) {
      if (!(error instanceof NavgateError)) throw error;
      this.close(error);
    }
  }

  private decode(frame: Uint8Array): MessageShape<Incoming> {
    try {
      return fromBinary(this.schema, frame, { readUnknownFields: false });
    } catch (cause) {
      throw malformed('a frame that does not decode', cause);
    }
  }
}
