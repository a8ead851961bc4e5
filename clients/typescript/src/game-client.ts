import { Emitter } from './emitter.js';
import { asNavgateError, type NavgateError } from './error.js';
import type { ConnectionState, Endpoint } from './net/endpoint.js';
import { type Arrival, GameSession } from './net/game-session.js';
import { localTime } from './net/server-clock.js';
import { RoomView } from './room-view.js';
import { type GameSettings, gameSettings } from './settings.js';
import { parseTicket } from './tickets.js';

export interface GameClientEvents {
  /** The connection dropped, and the client is trying to resume. Agents go on by dead reckoning. */
  dropped: [error: NavgateError];
  resumed: [];
  /** The connection has ended for good. Not raised by `close`. */
  closed: [error: NavgateError];
}

/** A player's connection. Call `update` every frame: agents move, and all events are raised, only inside that call. */
export class GameClient extends Emitter<GameClientEvents> {
  private currentState: ConnectionState = 'connected';
  private error: NavgateError | undefined;

  private constructor(
    private readonly session: GameSession,
    readonly room: RoomView,
  ) {
    super();
  }

  /**
   * Rejects with a NavgateError if the daemon cannot be reached, or refuses.
   * @param endpoint The daemon's client or WebSocket port.
   * @param ticket From the battle server's `admitPlayer`, as bytes or in hex.
   * @param mapVersion Of the navmesh that the game loaded, as `navgate inspect` prints it.
   */
  static async connect(
    endpoint: Endpoint,
    ticket: Uint8Array | string,
    mapVersion: string,
    settings: Partial<GameSettings> = {},
  ): Promise<GameClient> {
    const complete = gameSettings(settings);
    const bytes = typeof ticket === 'string' ? parseTicket(ticket) : ticket;
    if (!(bytes instanceof Uint8Array) || typeof mapVersion !== 'string') {
      throw new TypeError('Give the ticket as a Uint8Array or in hex, and the map version as a string.');
    }
    const session = new GameSession(endpoint, bytes, mapVersion, complete);
    const { playerId, map } = await session.open().catch((error: unknown) => Promise.reject(asNavgateError(error)));
    return new GameClient(session, new RoomView(playerId, map, complete, (body) => session.send(body)));
  }

  get state(): ConnectionState {
    return this.currentState;
  }

  /** Why the connection last dropped or closed. */
  get lastError(): NavgateError | undefined {
    return this.error;
  }

  /** A ticket for `connect`, should the game have to start over. */
  get resumeTicket(): Uint8Array {
    return this.session.ticket;
  }

  /** Where that ticket is good. It changes when the room moves to another daemon. */
  get endpoint(): Endpoint {
    return this.session.endpoint;
  }

  /** Moves every agent, takes in what has arrived, and sends the input given since the last call. */
  update(): void {
    this.room.beginFrame(localTime());
    for (let left = this.session.queuedCount; left > 0 && this.currentState !== 'closed'; left--) {
      const arrival = this.session.take();
      if (arrival) this.handle(arrival);
    }
    this.room.endFrame();
  }

  /** Says that the game has loaded the navmesh of a `mapChanged` event. */
  confirmMap(mapVersion: string): void {
    this.session.confirmMap(mapVersion);
  }

  close(): void {
    this.currentState = 'closed';
    this.session.close();
    this.room.isConnected = false;
  }

  private handle(arrival: Arrival): void {
    if ('error' in arrival) {
      this.error = arrival.error;
      this.currentState = arrival.isFinal ? 'closed' : 'resuming';
      this.room.isConnected = false;
      this.emit(arrival.isFinal ? 'closed' : 'dropped', arrival.error);
      return;
    }
    const hasResumed = this.currentState === 'resuming';
    this.currentState = 'connected';
    this.room.receive(arrival.message, arrival.asked, arrival.received);
    if (hasResumed) this.emit('resumed');
  }
}
