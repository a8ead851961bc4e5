import type { MessageInitShape } from '@bufbuild/protobuf';
import { type Reply, RequestSchema } from '../navgate/v1/control_pb.js';

export type RequestBody = NonNullable<MessageInitShape<typeof RequestSchema>['body']>;
type RoomRequest = Exclude<RequestBody['case'], 'authenticate' | 'reload' | undefined>;
type Fields<Name extends RoomRequest> = Extract<RequestBody, { case: Name }>['value'];

/** Which reply each request gets. The others resolve to undefined. */
interface Replies {
  createRoom: 'roomMap';
  importRoom: 'roomMap';
  setDoor: 'roomMap';
  placePart: 'roomMap';
  changeMap: 'roomMap';
  getRoom: 'room';
  exportRoom: 'snapshot';
  admitPlayer: 'ticket';
  spawnAgent: 'agent';
  getAgent: 'agent';
  moveAgent: 'move';
  samplePosition: 'point';
  randomPoint: 'point';
  findPath: 'path';
  raycast: 'rayHit';
  getPositions: 'positions';
  findAgents: 'positions';
}

type Answer<Name> = Name extends keyof Replies ? Extract<Reply['body'], { case: Replies[Name] }>['value'] : undefined;

/**
 * A method for each request of control.proto, with its fields in millimetres and milliseconds. Each resolves to the
 * reply's body, or rejects with a NavgateError. They take effect in the order of the calls, awaited or not.
 */
export type ControlRoom = { readonly name: string } & {
  readonly [Name in RoomRequest]: (fields?: Fields<Name>) => Promise<Answer<Name>>;
};

export function controlRoom(name: string, ask: (body: RequestBody) => Promise<Reply>): ControlRoom {
  const methods = RequestSchema.fields
    .filter(({ oneof, localName }) => oneof && localName !== 'authenticate' && localName !== 'reload')
    .map(({ localName }) => [
      localName,
      async (value = {}) => (await ask({ case: localName, value } as RequestBody)).body.value,
    ]);
  return { name, ...Object.fromEntries(methods) } as ControlRoom;
}
