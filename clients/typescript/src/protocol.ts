// The wire's own messages, in millimetres and milliseconds. `npm run generate` writes them from proto/.
export * from './navgate/v1/client_pb.js';
export * from './navgate/v1/control_pb.js';
export * from './navgate/v1/move_pb.js';
