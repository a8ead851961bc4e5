// A battle server and a player in one program: node example.js CONTROL_ADDRESS CLIENT_ADDRESS SECRET_FILE
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { GameClient, OwnAgent, toWire } from 'navgate';
import { ControlClient, tcp } from 'navgate/node';

const [controlAddress = '127.0.0.1:7401', clientAddress = '127.0.0.1:7400', secretFile = 'navgate.secret'] =
  process.argv.slice(2);

const control = await ControlClient.connect(tcp(controlAddress), readFileSync(secretFile, 'utf8'));
const room = control.room('example');
control.on('move', (move) => console.log(`The battle server hears of a move of ${move.distance} mm`));
const { mapVersion } = await room.createRoom({ map: 'lanes' });
await room.watchRoom();
await room.spawnAgent({ agentId: 7, owner: 1, position: toWire({ x: 30, y: 0, z: 50 }), speed: 5000 });
const { ticket } = await room.admitPlayer({ playerId: 1 });

const client = await GameClient.connect(tcp(clientAddress), ticket, mapVersion);
let hero: OwnAgent | undefined;
client.room.on('agentAdded', (agent) => {
  if (agent instanceof OwnAgent) hero = agent;
  hero?.walkTo({ x: 33, y: 0, z: 50 });
});
// Until it has arrived, and is shown there.
while (!hero || hero.isMoving || hero.velocity.x !== 0) {
  await sleep(16);
  client.update();
}
console.log(`The player shows its agent at ${hero.position.x.toFixed(1)}, ${hero.position.z.toFixed(1)}`);

client.close();
await room.closeRoom();
control.close();
