import { equals, type MessageInitShape } from '@bufbuild/protobuf';
import { Emitter } from './emitter.js';
import { isRotation, normalized, Pose, type Rotation } from './geometry/pose.js';
import { checked } from './geometry/units.js';
import type { Vector } from './geometry/vector.js';
import type { GameAgent } from './movement/game-agent.js';
import type { Ground } from './movement/ground.js';
import { OwnAgent } from './movement/own-agent.js';
import { Part } from './movement/part.js';
import { RemoteAgent } from './movement/remote-agent.js';
import type { ServerMessage } from './navgate/v1/client_pb.js';
import { type Agent, type MoveBeginSchema, type Obstacle, type RoomMap, RoomMapSchema } from './navgate/v1/move_pb.js';
import type { Outgoing } from './net/game-session.js';
import { ServerClock } from './net/server-clock.js';
import { GameObstacle } from './obstacles/game-obstacle.js';
import type { GameSettings } from './settings.js';

const MAX_PARTS = 4096;
// Several times what a room holds, since those from before a Welcome are kept for a moment.
const MAX_OBSTACLES = 65536;
const MAX_SEQUENCE = 0xffffffff;

export interface RoomEvents {
  /** An agent came into view. One that changes hands to or from this player is removed and added. */
  agentAdded: [agent: GameAgent];
  agentRemoved: [agent: GameAgent];
  /** A door, a part or the whole map changed. Change the game's navmesh to match; for a new version, `confirmMap`. */
  mapChanged: [map: RoomMap];
  /** Raised before any move that the obstacle causes, and for each that stands when the player joins. */
  obstacleAdded: [obstacle: GameObstacle];
  /** It has a new place, shape or list of profiles. Not raised while it only rides a gliding part. */
  obstacleChanged: [obstacle: GameObstacle];
  obstacleRemoved: [obstacle: GameObstacle];
}

/** The room as one player knows it. It has no sockets and no clock of its own. */
export class RoomView extends Emitter<RoomEvents> {
  readonly clock = new ServerClock();
  /** For agents with no `ground` of their own. */
  ground: Ground | undefined;

  /** @internal */
  isConnected = false;
  /** @internal Local seconds at this frame. */
  now = 0;
  /** @internal Seconds since the frame before. */
  frameTime = 0;
  /** @internal Rises whenever an obstacle is added or changed. */
  obstacleChanges = 0;

  readonly playerId: number;
  readonly settings: GameSettings;
  private readonly agentsById = new Map<number, GameAgent>();
  private readonly obstaclesById = new Map<number, GameObstacle>();
  private readonly partsByName = new Map<string, Part>();
  private readonly transmit: (body: Outgoing) => void;
  private currentMap: RoomMap;
  private sequence = 0;

  /** @internal */
  constructor(playerId: number, map: RoomMap, settings: GameSettings, transmit: (body: Outgoing) => void) {
    super();
    this.playerId = playerId;
    this.currentMap = map;
    this.settings = settings;
    this.transmit = transmit;
    this.placeParts();
  }

  get map(): RoomMap {
    return this.currentMap;
  }

  /** Everyone in view, by id. */
  get agents(): ReadonlyMap<number, GameAgent> {
    return this.agentsById;
  }

  /** All that stand, by id. */
  get obstacles(): ReadonlyMap<number, GameObstacle> {
    return this.obstaclesById;
  }

  /** Those that the game has added, and any other that the battle server has placed, by name. */
  get parts(): ReadonlyMap<string, Part> {
    return this.partsByName;
  }

  /**
   * Tells the library of a part that may move, so that the player's agent is predicted on it.
   * @param name As in the map's manifest.
   * @param position Where the manifest puts it. The server tells only of other places.
   * @param rotation The same.
   * @param ground In the part's own frame: as if it stood at the origin, unturned.
   */
  addPart(name: string, position: Vector, rotation: Rotation, ground?: Ground): Part {
    if (!name) throw new RangeError('A part needs a name.');
    if (!isRotation(rotation)) throw new RangeError('The rotation must be a unit quaternion.');
    const home = new Pose(checked(position, 'The position'), normalized(rotation));
    const part = this.partsByName.get(name) ?? this.newPart(name, home);
    part.define(home, ground);
    this.placeParts();
    return part;
  }

  /** @internal */
  beginFrame(now: number): void {
    this.frameTime = this.now > 0 ? now - this.now : 0;
    this.now = now;
    this.clock.advance(now);
    for (const part of this.partsByName.values()) part.advance();
    for (const agent of this.agentsById.values()) if (agent instanceof OwnAgent) agent.predict();
  }

  /** @internal */
  endFrame(): void {
    for (const agent of this.agentsById.values()) agent.endFrame();
  }

  /** @internal Returns the request's sequence. */
  send(request: MessageInitShape<typeof MoveBeginSchema>): number {
    this.sequence = request.sequence = (this.sequence % MAX_SEQUENCE) + 1;
    this.transmit({ case: 'moveBegin', value: request });
    return this.sequence;
  }

  /** @internal */
  receive({ body }: ServerMessage, asked: number, received: number): void {
    switch (body.case) {
      case 'welcome':
        this.clock.addSample(asked, body.value.serverTime, received);
        this.startOver(body.value.roomMap ?? this.currentMap);
        break;
      case 'pong':
        this.clock.addSample(asked, body.value.serverTime, received);
        this.removeUnconfirmed();
        break;
      case 'agent':
        this.describe(body.value);
        break;
      case 'move':
        this.agentsById.get(body.value.agentId)?.apply(body.value);
        break;
      case 'moveRejected': {
        const agent = this.agentsById.get(body.value.agentId);
        if (agent instanceof OwnAgent) agent.reject(body.value);
        break;
      }
      case 'agentGone':
        this.removeAgent(body.value.agentId);
        break;
      case 'roomMap':
        this.setMap(body.value);
        break;
      case 'obstacles':
        for (const id of body.value.removed) this.removeObstacle(id);
        for (const description of body.value.set) this.setObstacle(description);
        break;
      default:
      // A newer server may send more than this library knows of.
    }
  }

  // What is still there after a resume is kept, so that the game need not make it again.
  private startOver(map: RoomMap): void {
    this.isConnected = true;
    for (const known of [...this.agentsById.values(), ...this.obstaclesById.values()]) known.isConfirmed = false;
    this.setMap(map);
  }

  // The agents and obstacles follow a Welcome at once, so by the first Pong all have been named.
  private removeUnconfirmed(): void {
    for (const [id, agent] of this.agentsById) if (!agent.isConfirmed) this.removeAgent(id);
    for (const [id, obstacle] of this.obstaclesById) if (!obstacle.isConfirmed) this.removeObstacle(id);
  }

  private setMap(map: RoomMap): void {
    if (equals(RoomMapSchema, map, this.currentMap)) return;
    this.currentMap = map;
    this.placeParts();
    this.emit('mapChanged', map);
  }

  private newPart(name: string, pose: Pose): Part {
    const part = new Part(this, name, pose);
    this.partsByName.set(name, part);
    part.advance();
    return part;
  }

  private placeParts(): void {
    const placements = new Map(this.currentMap.placements.map((placement) => [placement.part, placement]));
    for (const [name, { fromPosition, position, fromRotation, rotation }] of placements) {
      if (name && !this.partsByName.has(name) && this.partsByName.size < MAX_PARTS) {
        this.newPart(name, Pose.fromWire(fromPosition ?? position, fromRotation ?? rotation));
      }
    }
    for (const part of this.partsByName.values()) {
      const placement = placements.get(part.name);
      part.isRemoved = placement?.removed ?? false;
      if (!part.differs(placement)) continue;
      for (const agent of this.agentsById.values()) agent.beforePlacement(part, (placement?.duration ?? 0) > 0);
      part.place(placement);
    }
  }

  private describe(description: Agent): void {
    const { agentId, move } = description;
    if (!move) return;
    const isOwn = description.owner === this.playerId;
    const known = this.agentsById.get(agentId);
    if (known && known instanceof OwnAgent === isOwn) {
      known.describe(description, move);
      return;
    }
    this.removeAgent(agentId);
    const agent = isOwn ? new OwnAgent(this, description, move) : new RemoteAgent(this, description, move);
    this.agentsById.set(agentId, agent);
    this.emit('agentAdded', agent);
  }

  private removeAgent(id: number): void {
    const agent = this.agentsById.get(id);
    if (!agent) return;
    this.agentsById.delete(id);
    if (agent instanceof OwnAgent) agent.leave();
    this.emit('agentRemoved', agent);
  }

  private setObstacle(description: Obstacle): void {
    const known = this.obstaclesById.get(description.obstacleId);
    if (known?.redescribe(description)) {
      this.obstacleChanges++;
      this.emit('obstacleChanged', known);
    } else if (!known && this.obstaclesById.size < MAX_OBSTACLES) {
      const obstacle = new GameObstacle(this, description);
      this.obstaclesById.set(obstacle.id, obstacle);
      this.obstacleChanges++;
      this.emit('obstacleAdded', obstacle);
    }
  }

  private removeObstacle(id: number): void {
    const obstacle = this.obstaclesById.get(id);
    if (!obstacle) return;
    this.obstaclesById.delete(id);
    this.emit('obstacleRemoved', obstacle);
  }
}
