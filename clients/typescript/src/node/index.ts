// What needs Node's sockets.
export { ControlClient, type ControlEvents } from './control-client.js';
export type { ControlRoom } from './control-room.js';
export { tcp, tls, type Trust } from './sockets.js';
