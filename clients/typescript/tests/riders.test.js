import assert from 'node:assert/strict';
import test from 'node:test';
import { Strategy, SyncKind, toMetres, toWire, vector } from 'navgate';
import { near, record, seeded, until } from './support/checks.js';
import { Daemon } from './support/daemon.js';
import { at, gridMesh } from './support/grid-level.js';
import { FRAME, PLAYER, Stage, wireTime } from './support/stage.js';

const BERTH = { x: 48, y: 0, z: 0 };
const UNTURNED = { x: 0, y: 0, z: 0, w: 1 };

const east = (metres, point = vector.ZERO) => vector.add({ ...BERTH, x: BERTH.x + metres }, point);

function placed(to, from, start = 0, time = 0, rotation) {
  const glide = { fromPosition: from && toWire(from), startTime: wireTime(start), duration: Math.round(time * 1000) };
  return { placements: [{ part: 'deck', position: toWire(to), rotation, ...glide }] };
}

test('late news of a glide moves neither the deck nor its rider by a jump', () => {
  for (const [lateness, fastest] of [
    [0.04, 5.05],
    [0.45, 12],
  ]) {
    const stage = new Stage();
    const agent = stage.add(east(0, at(3, 1)));
    stage.run(1);
    stage.receive('roomMap', placed(east(20), BERTH, stage.now - lateness, 4));
    stage.commit(stage.walk(lateness, at(3, 1)), { part: 'deck' });
    const deck = agent.part;
    let before = BERTH.x;
    const check = () => {
      const speed = (deck.position.x - before) / FRAME;
      assert.ok(speed >= -0.01 && speed < fastest && !agent.isMoving && vector.length(agent.velocity) < 0.01);
      near(deck.toLocal(agent.position), at(3, 1), 0.001);
      before = deck.position.x;
    };
    stage.run(4 - lateness + 0.04, check);
    stage.receive('roomMap', placed(east(20)));
    stage.commit(stage.walk(0.04, east(20, at(3, 1))));
    stage.run(1, check);
    near(agent.position, east(20, at(3, 1)));
    assert.deepEqual([agent.part, stage.snaps], [undefined, []]);
  }
});

test('short glides that come with jitter play as one', () => {
  const stage = new Stage();
  const random = seeded(1);
  const deck = stage.room.addPart('deck', BERTH, UNTURNED);
  stage.run(0.1);
  const start = stage.now;
  for (let [legs, due] = [0, start]; stage.now < start + 3;) {
    stage.frame(FRAME, () => {
      if (stage.now < due) return;
      stage.deliver('roomMap', placed(east(0.5 * (legs + 1)), east(0.5 * legs), start + 0.1 * legs, 0.1));
      due = start + 0.1 * ++legs + 0.035 * random();
    });
    near(deck.position, east(5 * Math.max(0, stage.now - start - 0.05)), 0.002);
  }
});

test('one that the server did not carry is put back', () => {
  const stage = new Stage();
  stage.room.addPart('deck', BERTH, UNTURNED, gridMesh);
  const agent = stage.add(east(0, at(0, 1)));
  stage.run(0.1);
  stage.receive('roomMap', placed(east(20), BERTH, stage.now, 10));
  stage.run(1);
  assert.equal(agent.part, undefined);
  near(agent.position, east(0, at(0, 1)));
});

test('a player walks on, predicted in the frame of the deck, when that sets off and turns', () => {
  const stage = new Stage();
  const deck = stage.room.addPart('deck', BERTH, UNTURNED, gridMesh);
  const agent = stage.add(east(0, at(1, 1)), PLAYER);
  const upsets = record(agent, ['corrected', 'refused', 'snapped']);
  agent.walkTo(east(0, at(1, 21)));
  stage.run(0.51);
  stage.commit(stage.walk(0, east(0, at(1, 3)), east(0, at(1, 21))), { sequence: stage.sent.length });
  stage.receive('roomMap', placed(east(20), BERTH, stage.now, 2, { x: 0, y: Math.SQRT1_2, z: 0, w: Math.SQRT1_2 }));
  stage.commit(stage.walk(0, at(1, 3), at(1, 21)), { part: 'deck', epoch: 1, sync: SyncKind.UPDATE });
  stage.run(1.05);
  near(deck.rotation.y, Math.sin(Math.PI / 8), 0.001);
  stage.run(1.45);
  near(agent.position, { x: 84, y: 0, z: -1 });
  near(agent.facing, at(1, 0));
  near(toMetres(stage.sent.at(-1).source), at(1, 15.5), 0.55);
  assert.deepEqual([stage.sent.at(-1).part, stage.sent.at(-1).epoch, upsets], ['deck', 1, []]);
});

test('on the daemon, a player walks aboard, rides with an obstacle, jumps off and jumps back', async (t) => {
  const daemon = await Daemon.start(t);
  const room = await daemon.createRoom('room', 'harbour');
  await room.changeObstacles({ set: [{ obstacleId: 1, shape: { center: toWire(east(0, at(3, 14))), radius: 1000 } }] });
  const { client, agent } = await daemon.play(room, 1, at(47, 1), gridMesh);
  const deck = client.room.addPart('deck', BERTH, UNTURNED, gridMesh);
  const refusals = record(agent, ['refused']);
  agent.walkTo(east(0, at(2, 1)));
  await until(() => !agent.isMoving, client);
  near(agent.predictedPosition, east(0, at(2, 1)));
  assert.equal(agent.part, deck);

  await room.placePart({ part: 'deck', position: toWire(east(60)), duration: 3_000_000 });
  await until(() => deck.isGliding && agent.move.part === 'deck' && deck.position.x > BERTH.x + 0.01, client);
  near(deck.toLocal(client.room.obstacles.get(1).position), at(3, 14), 0.002);
  const jump = async (grantId, target) => {
    const grant = { agentId: 1, grantId, strategy: Strategy.JUMP, range: 20_000, speed: 30_000, landAnywhere: true };
    await room.grant(grant);
    agent.use(grant, target);
    await until(() => agent.move.grantId === grantId && !agent.isMoving, client);
  };
  await jump(1, at(45, 1));
  assert.equal(agent.part, undefined);
  near(agent.predictedPosition, at(45, 1), 0.5);
  await jump(2, deck.toWorld(at(3, 3)));
  assert.equal(agent.part, deck);
  near(deck.toLocal(agent.predictedPosition), at(3, 3), 0.5);
  assert.deepEqual(refusals, []);
});
