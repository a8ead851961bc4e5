import { create, type MessageInitShape } from '@bufbuild/protobuf';
import { sizeDelimitedEncode } from '@bufbuild/protobuf/wire';
import { asNavgateError, closedByCaller, isPassing, malformed, NavgateError, refusal } from '../error.js';
import { ClientMessageSchema, type ServerMessage, ServerMessageSchema } from '../navgate/v1/client_pb.js';
import { type Move, Reason, type RoomMap } from '../navgate/v1/move_pb.js';
import type { GameSettings } from '../settings.js';
import { Connection } from './connection.js';
import type { Endpoint } from './endpoint.js';
import { pause, retry } from './resumption.js';
import { localTime } from './server-clock.js';

export const MAX_QUEUED_MESSAGES = 1 << 16;
const OPENING_PINGS = 5;
const OPENING_PING_INTERVAL = 0.1;

type GameConnection = Connection<typeof ServerMessageSchema>;
export type Outgoing = NonNullable<MessageInitShape<typeof ClientMessageSchema>['body']>;

/** A checked message from the server, or else the end of a connection. Times are local. */
export type Arrival =
  | {
      message: ServerMessage;
      connection: GameConnection;
      /** When the Hello or Ping was sent that a Welcome or Pong answers. */
      asked: number;
      received: number;
    }
  | { error: NavgateError; isFinal: boolean };

export interface Greeting {
  playerId: number;
  map: RoomMap;
}

const frameOf = (body: Outgoing): Uint8Array =>
  sizeDelimitedEncode(ClientMessageSchema, create(ClientMessageSchema, { body }));

function checkMove(move: Move | undefined): void {
  const count = (move?.corners.length ?? 0) / 3;
  if (!move || count === 0 || !Number.isInteger(count)) throw malformed('a move without whole corners');
  if (move.linkSegments.some((segment) => segment >= count - 1)) {
    throw malformed('a move with a link beyond its corners');
  }
}

function check({ body }: ServerMessage, isWelcomed: boolean): void {
  if (isWelcomed === (body.case === 'welcome')) {
    throw malformed(isWelcomed ? 'a second Welcome' : `${body.case ?? 'an unknown message'} before Welcome`);
  }
  if (body.case === 'obstacles' && body.value.set.some((obstacle) => !obstacle.shape)) {
    throw malformed('an obstacle without a shape');
  }
  if (body.case === 'move') checkMove(body.value);
  if (body.case === 'agent') checkMove(body.value.move);
  if (body.case === 'moveRejected' && body.value.current) checkMove(body.value.current);
}

/**
 * The part of a game client that runs by itself: it greets, pings, resumes and queues what arrives.
 * Pings go on while the game calls nothing, as in a hidden tab.
 */
export class GameSession {
  private readonly life = new AbortController();
  private arrivals: Arrival[] = [];
  private taken = 0;
  private awaitsImport = false;
  private newest: GameConnection | undefined;
  private welcomed: GameConnection | undefined;
  private acknowledged: GameConnection | undefined;
  private pingTimer: ReturnType<typeof setTimeout> | undefined;
  /** Counted in pings and not by the clock, so that a page that was frozen does not blame the server. */
  private silence = 0;

  constructor(
    public endpoint: Endpoint,
    public ticket: Uint8Array,
    private mapVersion: string,
    private readonly settings: GameSettings,
  ) {}

  get queuedCount(): number {
    return this.arrivals.length - this.taken;
  }

  /** Connects. The Welcome is also queued. */
  open(): Promise<Greeting> {
    return new Promise((resolve, reject) => {
      const { mapVersion } = this;
      let asked = 0;
      const connection: GameConnection = new Connection(
        this.endpoint,
        this.settings.connectTimeout,
        ServerMessageSchema,
        {
          opened: () => {
            asked = localTime();
            connection.send(frameOf({ case: 'hello', value: { ticket: this.ticket, mapVersion } }));
          },
          received: (message) => {
            const { body } = message;
            if (body.case === 'goodbye')
              throw this.takeGoodbye(body.value.reason, body.value.detail, body.value.address);
            check(message, this.welcomed === connection);
            if (body.case === 'pong') asked = Number(body.value.clientTime) / 1e6;
            if (body.case === 'welcome') {
              if (!body.value.roomMap) throw malformed('a Welcome without a map');
              this.takeWelcome(connection, body.value.resumeTicket);
              resolve({ playerId: body.value.playerId, map: body.value.roomMap });
            }
            this.queue({ message, connection, asked, received: localTime() });
          },
          closed: (error) => {
            clearTimeout(this.pingTimer);
            if (this.welcomed === connection) void this.resume(error);
            else reject(error);
          },
        },
      );
      this.newest = connection;
    });
  }

  take(): Arrival | undefined {
    const arrival = this.arrivals[this.taken++];
    if (2 * this.taken >= this.arrivals.length) [this.arrivals, this.taken] = [this.arrivals.slice(this.taken), 0];
    // Only now may the game send there, so that no claim made before a drop goes out after it.
    if (arrival && 'message' in arrival) this.acknowledged = arrival.connection;
    return arrival;
  }

  send(body: Outgoing): void {
    this.acknowledged?.send(frameOf(body));
  }

  confirmMap(mapVersion: string): void {
    this.mapVersion = mapVersion;
    this.welcomed?.send(frameOf({ case: 'mapLoaded', value: { mapVersion } }));
  }

  close(): void {
    this.life.abort();
    this.newest?.close(closedByCaller());
  }

  private takeGoodbye(reason: Reason, detail: string, address: string): NavgateError {
    if (reason === Reason.MOVED && address) [this.endpoint, this.awaitsImport] = [this.endpoint.movedTo(address), true];
    return refusal(reason, detail);
  }

  private takeWelcome(connection: GameConnection, resumeTicket: Uint8Array): void {
    [this.welcomed, this.ticket, this.awaitsImport] = [connection, resumeTicket, false];
    connection.markGreeted();
    this.ping(connection, 0);
  }

  private ping(connection: GameConnection, sent: number): void {
    if (sent > 0 && this.silence >= this.settings.answerTimeout) {
      connection.close(new NavgateError('timedOut', 'The connection was lost: the server has gone silent.'));
      return;
    }
    const interval = Math.min(this.settings.pingInterval, sent < OPENING_PINGS ? OPENING_PING_INTERVAL : Infinity);
    this.silence += interval;
    this.pingTimer = setTimeout(() => this.ping(connection, sent + 1), interval * 1000);
    connection.send(frameOf({ case: 'ping', value: { clientTime: BigInt(Math.floor(localTime() * 1e6)) } }));
  }

  private queue(arrival: Arrival): void {
    if (this.queuedCount >= MAX_QUEUED_MESSAGES) {
      throw new NavgateError('overflow', `${MAX_QUEUED_MESSAGES} messages are unread. Call update every frame.`);
    }
    this.silence = 0;
    this.arrivals.push(arrival);
  }

  private async resume(cause: NavgateError): Promise<void> {
    const { signal } = this.life;
    const resumes = isPassing(cause) && this.settings.resumeTimeout > 0 && !signal.aborted;
    this.arrivals.push({ error: cause, isFinal: !resumes });
    if (!resumes) return;
    // A room's new daemon knows none of its tickets until the import is done.
    const mayPass = (error: NavgateError): boolean =>
      isPassing(error) || (this.awaitsImport && error.reason === Reason.UNAUTHORIZED);
    try {
      // A game that has stopped reading, as a paused one does, would only fill the queue again.
      while (this.queuedCount > MAX_QUEUED_MESSAGES / 2) await pause(OPENING_PING_INTERVAL, signal);
      // The old daemon paces its goodbyes and the new one queues connections, so those who were moved need not wait.
      const startsAtOnce = cause.reason === Reason.MOVED;
      await retry(() => this.open(), { mayPass, timeout: this.settings.resumeTimeout, signal, startsAtOnce });
    } catch (error) {
      this.arrivals.push({ error: asNavgateError(error), isFinal: true });
    }
  }
}
