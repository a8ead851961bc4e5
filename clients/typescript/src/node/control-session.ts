import { create } from '@bufbuild/protobuf';
import { sizeDelimitedEncode } from '@bufbuild/protobuf/wire';
import { malformed, NavgateError, refusal } from '../error.js';
import {
  type Authenticated,
  type ControlMessage,
  ControlMessageSchema,
  type Event,
  type Reply,
  RequestSchema,
} from '../navgate/v1/control_pb.js';
import { Reason } from '../navgate/v1/move_pb.js';
import { Connection } from '../net/connection.js';
import type { Endpoint } from '../net/endpoint.js';
import type { ConnectionSettings } from '../settings.js';
import type { RequestBody } from './control-room.js';

const MAX_OPEN_REQUESTS = 1 << 16;
const MAX_QUEUED_MESSAGES = 1 << 18;

interface OpenRequest {
  resolve(reply: Reply): void;
  reject(error: NavgateError): void;
  readonly timer: NodeJS.Timeout;
}

/** One control connection, which matches replies to requests. */
export class ControlSession {
  /** Resolves once the secret is accepted. */
  readonly authenticated: Promise<Authenticated>;
  /** Resolves to the cause when the connection has ended and all that came before is delivered. */
  readonly ended: Promise<NavgateError>;

  private readonly connection: Connection<typeof ControlMessageSchema>;
  private readonly open = new Map<bigint, OpenRequest>();
  /** What has come and waits for its turn, and at last why the connection ended. */
  private inbox: (ControlMessage['body'] | NavgateError)[] = [];
  private delivered = 0;
  private isDeliveryDue = false;
  private heard = 0;
  private lastId = 0n;
  private error: NavgateError | undefined;
  private announceEnd: (error: NavgateError) => void = () => undefined;

  constructor(
    endpoint: Endpoint,
    secret: string,
    private readonly settings: ConnectionSettings,
    private readonly onEvent: (event: Event) => void,
  ) {
    let announceOpen: (value?: undefined) => void;
    const opened = new Promise((resolve) => (announceOpen = resolve));
    this.ended = new Promise((resolve) => (this.announceEnd = resolve));
    this.connection = new Connection(endpoint, settings.connectTimeout, ControlMessageSchema, {
      opened: () => announceOpen(),
      received: ({ body }) => this.receive(body),
      closed: (error) => this.queue((this.error = error)),
    });
    this.authenticated = Promise.race([opened, this.ended]).then(() => this.authenticate(secret));
  }

  ask(room: string, body: RequestBody): Promise<Reply> {
    return new Promise((resolve, reject) => {
      if (this.error) throw new NavgateError('closed', `Not connected. ${this.error.message}`, { cause: this.error });
      if (this.open.size >= MAX_OPEN_REQUESTS) {
        throw new NavgateError('overflow', `${MAX_OPEN_REQUESTS} requests are open. Await some first.`);
      }
      const { heard } = this;
      const id = ++this.lastId;
      const frame = sizeDelimitedEncode(RequestSchema, create(RequestSchema, { id, room, body }));
      // Timers run before sockets are read. After a stall of this process, the reply may be there unread.
      const expire = (): unknown => setImmediate(() => setImmediate(() => this.expire(id, body.case, heard)));
      this.open.set(id, { resolve, reject, timer: setTimeout(expire, this.settings.answerTimeout * 1000) });
      this.connection.send(frame);
    });
  }

  close(cause: NavgateError): void {
    this.connection.close(cause);
  }

  private async authenticate(secret: string): Promise<Authenticated> {
    if (this.error) throw this.error;
    const { body } = await this.ask('', { case: 'authenticate', value: { secret } });
    if (body.case !== 'authenticated') throw malformed('no boot id');
    this.connection.markGreeted();
    return body.value;
  }

  private take(id: bigint): OpenRequest | undefined {
    const request = this.open.get(id);
    clearTimeout(request?.timer);
    this.open.delete(id);
    return request;
  }

  private expire(id: bigint, name: RequestBody['case'], heardBefore: number): void {
    const request = this.take(id);
    const late = new NavgateError('timedOut', `${String(name)} got no reply within ${this.settings.answerTimeout} s.`);
    request?.reject(late);
    // This protocol has no ping, so utter silence is the only sign of a dead peer. A reload is just slow.
    if (request && this.heard === heardBefore && name !== 'reload') this.close(late);
  }

  private receive(body: ControlMessage['body']): void {
    this.heard++;
    if (body.case === 'reply' && body.value.id === 0n && body.value.reason !== Reason.NONE) {
      throw refusal(body.value.reason, body.value.detail);
    }
    if (this.inbox.length - this.delivered >= MAX_QUEUED_MESSAGES) {
      throw new NavgateError('overflow', `${MAX_QUEUED_MESSAGES} messages wait. The program is too slow for them.`);
    }
    this.queue(body);
  }

  private queue(news: ControlMessage['body'] | NavgateError): void {
    this.inbox.push(news);
    this.deliverSoon();
  }

  private deliverSoon(): void {
    if (!this.isDeliveryDue) setImmediate(() => this.deliver());
    this.isDeliveryDue = true;
  }

  // Code that awaits a reply must run before any later event's handler, or a listing would undo newer news.
  // So whatever follows a run of replies waits for the next turn of the event loop.
  private deliver(): void {
    this.isDeliveryDue = false;
    try {
      for (let hasReplied = false, news; (news = this.inbox[this.delivered]);) {
        if (hasReplied && (news instanceof NavgateError || news.case !== 'reply')) break;
        this.delivered++;
        if (news instanceof NavgateError) this.end(news);
        else if (news.case === 'event') this.onEvent(news.value);
        else if (news.case === 'reply') hasReplied = this.answer(news.value) || hasReplied;
      }
    } finally {
      // Also after a handler has thrown.
      if (2 * this.delivered >= this.inbox.length) [this.inbox, this.delivered] = [this.inbox.slice(this.delivered), 0];
      if (this.inbox.length > 0) this.deliverSoon();
    }
  }

  /** False if nobody waits for it any more. */
  private answer(reply: Reply): boolean {
    const request = this.take(reply.id);
    if (reply.reason === Reason.NONE) request?.resolve(reply);
    else request?.reject(refusal(reply.reason, reply.detail));
    return !!request;
  }

  private end(error: NavgateError): void {
    for (const id of this.open.keys()) this.take(id)?.reject(error);
    this.announceEnd(error);
  }
}
