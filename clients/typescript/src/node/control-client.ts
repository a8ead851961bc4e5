import { Emitter } from '../emitter.js';
import { asNavgateError, closedByCaller, isPassing, type NavgateError } from '../error.js';
import type { Authenticated, Event, Reply } from '../navgate/v1/control_pb.js';
import { Reason } from '../navgate/v1/move_pb.js';
import type { ConnectionState, Endpoint } from '../net/endpoint.js';
import { retry } from '../net/resumption.js';
import { type ConnectionSettings, connectionSettings } from '../settings.js';
import { type ControlRoom, controlRoom, type RequestBody } from './control-room.js';
import { ControlSession } from './control-session.js';

type RoomEvent = Exclude<Event['body'], { case: 'closed' | undefined }>;

/** Each event of control.proto, from the rooms that this client watches, and what becomes of the connection. */
export type ControlEvents = { [Body in RoomEvent as Body['case']]: [event: Body['value'], room: string] } & {
  /** Another connection closed the room, or the daemon is stopping. */
  roomClosed: [room: string];
  /** The connection dropped. Requests fail at once until it is resumed, and events are missed. */
  dropped: [error: NavgateError];
  /**
   * Connected again, and watching the same rooms. `lostRooms` means that the daemon has restarted and kept none, so
   * every room must be made again. Otherwise see `lostTime`.
   */
  resumed: [lostRooms: boolean];
  /** The connection has ended for good. Not raised by `close`. */
  closed: [error: NavgateError];
};

/** A battle server's connection. Events are raised as they come, in order with the replies. */
export class ControlClient extends Emitter<ControlEvents> {
  private readonly life = new AbortController();
  private readonly watchedRooms = new Set<string>();
  private session: ControlSession;
  private greeting: Authenticated | undefined;
  private isResuming = false;

  private constructor(
    private readonly endpoint: Endpoint,
    private readonly secret: string,
    private readonly settings: ConnectionSettings,
  ) {
    super();
    this.session = this.newSession();
  }

  /**
   * Rejects with a NavgateError if the daemon cannot be reached, or refuses.
   * @param endpoint The daemon's control port.
   * @param secret The text of its `control_secret_file`.
   */
  static async connect(
    endpoint: Endpoint,
    secret: string,
    settings: Partial<ConnectionSettings> = {},
  ): Promise<ControlClient> {
    const client = new ControlClient(endpoint, secret.trim(), connectionSettings(settings));
    await client.takeUpSession();
    void client.keepConnected();
    return client;
  }

  get state(): ConnectionState {
    if (this.life.signal.aborted) return 'closed';
    return this.isResuming ? 'resuming' : 'connected';
  }

  /** Differs after a restart that kept no room. */
  get bootId(): bigint {
    return this.greeting?.bootId ?? 0n;
  }

  /** Milliseconds that the rooms may have lost in a crash of the daemon, or 0. Mend each room, then `resumeRoom`. */
  get lostTime(): number {
    return this.greeting?.lostTime ?? 0;
  }

  /**
   * The requests for one room, which need not exist yet. A request that timed out or was in flight at a drop may have
   * taken effect, and is not sent again.
   */
  room(name: string): ControlRoom {
    return controlRoom(name, (body) => this.ask(name, body));
  }

  /** Has the daemon read its config and maps again. */
  async reload(): Promise<void> {
    await this.ask('', { case: 'reload', value: {} });
  }

  /** What was sent is still written, but open requests reject. */
  close(): void {
    this.life.abort();
    this.session.close(closedByCaller());
  }

  private async ask(room: string, body: RequestBody): Promise<Reply> {
    if (this.state !== 'connected') throw asNavgateError(`Not connected: the client is ${this.state}.`);
    const reply = await this.session.ask(room, body);
    const closes = body.case === 'closeRoom' || (body.case === 'exportRoom' && body.value.successor);
    if (body.case === 'watchRoom') this.watchedRooms.add(room);
    else if (closes) this.watchedRooms.delete(room);
    return reply;
  }

  private newSession(): ControlSession {
    return new ControlSession(this.endpoint, this.secret, this.settings, (event) => this.raise(event));
  }

  private raise({ room, body }: Event): void {
    if (this.state === 'closed') return;
    if (body.case === 'closed') {
      this.watchedRooms.delete(room);
      this.emit('roomClosed', room);
    } else if (body.case) {
      this.emit(body.case, ...([body.value, room] as ControlEvents[typeof body.case]));
    }
  }

  /** Logs in on the newest session and watches the rooms there, or closes it. */
  private async takeUpSession(): Promise<void> {
    try {
      const greeting = await this.session.authenticated;
      await Promise.all([...this.watchedRooms].map((room) => this.watchAgain(room)));
      this.greeting = greeting;
    } catch (error) {
      this.session.close(asNavgateError(error));
      throw error;
    }
  }

  private async watchAgain(room: string): Promise<void> {
    try {
      await this.session.ask(room, { case: 'watchRoom', value: {} });
    } catch (error) {
      if (asNavgateError(error).reason !== Reason.NOT_FOUND) throw error;
      this.watchedRooms.delete(room);
    }
  }

  private async keepConnected(): Promise<void> {
    for (;;) {
      const cause = await this.session.ended;
      const { bootId } = this;
      const failure = await this.resume(cause);
      if (this.state === 'closed') return;
      if (failure) {
        this.life.abort();
        this.emit('closed', failure);
        return;
      }
      this.isResuming = false;
      queueMicrotask(() => this.emit('resumed', this.bootId !== bootId));
    }
  }

  /** Resolves to why it could not, if it could not. */
  private async resume(cause: NavgateError): Promise<NavgateError | undefined> {
    const { resumeTimeout } = this.settings;
    if (this.state === 'closed' || resumeTimeout === 0 || ['malformed', 'overflow'].includes(cause.failure))
      return cause;
    this.isResuming = true;
    // On a stack of its own, so that a handler that throws cannot end the resuming.
    queueMicrotask(() => this.emit('dropped', cause));
    const attempt = (): Promise<void> => {
      this.session = this.newSession();
      return this.takeUpSession();
    };
    const plan = { mayPass: isPassing, timeout: resumeTimeout, signal: this.life.signal, startsAtOnce: false };
    return retry(attempt, plan).then(() => undefined, asNavgateError);
  }
}
