import assert from 'node:assert/strict';
import test from 'node:test';
import { Condition, formatTicket, parseTicket, Reason, Strategy, SyncKind, toMetres, toWire, vector } from 'navgate';
import { near, record, seeded } from './support/checks.js';
import { at, gridMesh, openField } from './support/grid-level.js';
import { CATCH_UP_SPEED, PLAYER, Stage, through } from './support/stage.js';

const DASH = { grantId: 4, strategy: Strategy.DASH, range: 6000, speed: 20000 };
const SOUTH = { x: 0, y: 0, z: 1 };

function start(position, ground = gridMesh) {
  const stage = new Stage(ground);
  return [stage, stage.add(position, PLAYER)];
}

/** 2.5 m into a walk, with three requests in flight. */
function startWalking() {
  const [stage, agent] = start(at(1, 1));
  agent.walkTo(at(1, 41));
  stage.run(0.51);
  return [stage, agent];
}

const strategiesSent = (stage) => stage.sent.map((request) => Strategy[request.strategy]);

test('it sets out at once, and claims every metre on the ground', () => {
  const [stage, agent] = start(at(14, 1));
  agent.walkTo(at(34.5, 1));
  stage.run(5);
  near(agent.position, at(34.5, 1));
  assert.equal(agent.claimCount, 21);
  stage.sent.forEach((request, index) => {
    near(toMetres(request.source), at(14 + index, 1), 0.06);
    assert.deepEqual([request.sequence, request.sync], [index + 1, index ? SyncKind.UPDATE : SyncKind.BEGIN]);
  });
});

test('without a navmesh it claims nothing, and waits for the route of the server', () => {
  const stage = new Stage();
  const agent = stage.add(at(1, 1), PLAYER);
  agent.walkTo(at(5, 1));
  stage.run(0.2);
  near(agent.position, at(1, 1));
  stage.commit(stage.walk(0.1, at(1, 1), at(5, 1)), { sequence: 1 });
  assert.deepEqual(agent.cornersAhead, [at(5, 1)]);
  stage.run(2);
  near(agent.position, at(5, 1));
  assert.deepEqual([stage.sent.length, stage.sent[0].source, stage.snaps, agent.cornersAhead], [1, undefined, [], []]);
});

test('an engine may change its vectors in place', () => {
  const scratch = { x: 0, y: 0, z: 0 };
  const [stage, agent] = start(at(1, 1), {
    ...gridMesh,
    sample: (point) => Object.assign(scratch, gridMesh.sample(point)),
  });
  const stick = { ...SOUTH };
  agent.steer(stick);
  stick.z = -1;
  stage.run(1.01);
  near(agent.position, at(1, 6));
});

test('answers and re-timings leave the prediction alone', () => {
  const [stage, agent] = startWalking();
  stage.commit(stage.walk(0.1, at(1, 1), at(1, 41)), { sequence: 1 });
  stage.commit(through(Strategy.NAV_MOVE, 2, stage.now, [at(1, 1.5), at(1, 41)]));
  stage.describe({ speed: 2000 });
  stage.run(1);
  near(agent.position, at(1, 5.5));
});

test('it falls back only when the newest request is refused', () => {
  const [stage, agent] = startWalking();
  stage.reject(stage.sent[0], Reason.STALE_VERSION);
  near(agent.predictedPosition, at(1, 3.5));
  stage.reject(stage.sent.at(-1), Reason.INCOMPLETE_PATH);
  near(agent.predictedPosition, at(1, 1));
  stage.run(2);
  near(agent.position, at(1, 1));
  assert.deepEqual([stage.refusals, stage.snaps], [['INCOMPLETE_PATH'], []]);
  assert.ok(stage.topSpeed <= CATCH_UP_SPEED);
});

test('after a correction, the voided click is sent again on the new epoch', () => {
  const [stage, agent] = startWalking();
  const heard = record(agent, ['corrected', 'refused']);
  agent.walkTo(at(5, 1));
  stage.run(0.05);
  stage.commit(stage.walk(0, at(1, 2), at(1, 41)), { sequence: 2, epoch: 1, corrections: 1 });
  stage.reject(stage.sent.at(-1), Reason.STALE_EPOCH);
  assert.equal(stage.sent.at(-1).epoch, 1);
  near(toMetres(stage.sent.at(-1).source), at(1, 2));
  stage.run(2);
  near(agent.position, at(5, 1));
  assert.deepEqual(heard, ['corrected']);
});

test('it follows a walk that the battle server orders', () => {
  const [stage, agent] = startWalking();
  stage.commit(stage.walk(0, at(1, 3), at(4, 3)));
  stage.run(2);
  near(agent.position, at(4, 3));
});

test('after a long frame it follows the server, and claims nothing of that time', () => {
  const [stage, agent] = startWalking();
  const sent = stage.sent.length;
  stage.commit(stage.walk(0, at(1, 3), at(1, 41)), { sequence: sent });
  stage.frame(2);
  near(agent.position, at(1, 13));
  assert.equal(stage.sent.length, sent);
});

test('it takes up the route of the server when that crosses a link', () => {
  const [stage, agent] = start(at(13, 21));
  const heard = record(agent, ['linkEntered']);
  agent.walkTo(at(13, 29));
  stage.run(0.1);
  stage.commit(stage.walk(0, at(13, 21), at(13, 23), at(13, 27), at(13, 29)), { sequence: 1, linkSegments: [1] });
  stage.run(0.5);
  agent.stop();
  stage.run(2);
  assert.deepEqual([heard, strategiesSent(stage)], [['linkEntered'], ['NAV_MOVE', 'STOP']]);
  near(toMetres(stage.sent[1].source), at(13, 27), 0.06);
});

test('it asks the server for a route that the game lacks, or into range', () => {
  for (const ask of [(agent) => agent.walkTo(at(-20, 1)), (agent) => agent.walkIntoRange(at(1, 20), 3)]) {
    const [stage, agent] = start(at(1, 1));
    ask(agent);
    stage.run(0.5);
    assert.ok(agent.isMoving);
    near(agent.position, at(1, 1));
    stage.reject(stage.sent[0], Reason.OFF_MESH);
    assert.deepEqual([stage.refusals, agent.isMoving], [['OFF_MESH'], false]);
  }
});

test('it stops short and says where', () => {
  const [stage, agent] = start(at(1, 1));
  agent.walkTo(at(1, 11), 2.5);
  stage.run(3);
  near(agent.position, at(1, 8.5));
  assert.deepEqual([stage.sent[0].stoppingDistance, strategiesSent(stage).at(-1)], [2500, 'STOP']);
  near(toMetres(stage.sent.at(-1).source), at(1, 8.5));
});

test('a joystick is thinned to its changes', () => {
  const [stage, agent] = start(at(1, 1));
  const random = seeded(1);
  stage.run(2.9, () => agent.steer({ x: random() * 0.02, y: 0, z: 1 }));
  stage.run(0.5, () => agent.steer({ x: 0.5, y: 0, z: 0 }));
  stage.run(1, () => agent.steer(vector.ZERO));
  assert.deepEqual(strategiesSent(stage), ['SLIDE', 'SLIDE', 'SLIDE', 'SLIDE', 'STOP']);
  assert.deepEqual(
    stage.sent.map(({ speed }) => speed),
    [0, 0, 0, 2500, 0],
  );
  near(toMetres(stage.sent.at(-1).source), agent.position);
  stage.sent.length = 0;
  stage.run(1, () => agent.steer(vector.unit({ x: random(), y: 0, z: 1 })));
  assert.ok(stage.sent.length > 10 && stage.sent.length <= 21);
});

test('a joystick slides along a wall and announces that', () => {
  const [stage, agent] = start(at(1, 1));
  agent.steer({ x: -1, y: 0, z: 1 });
  stage.run(1);
  near(agent.position, at(0, 4.5), 0.05);
  assert.ok(stage.sent.length <= 3 && stage.sent.at(-1).target.x === 0);
  near(stage.sent.at(-1).speed, 3536, 500);
});

test('input waits behind a dash until its end is known', () => {
  const [stage, agent] = start(at(1, 8));
  assert.deepEqual([agent.use(DASH, at(30, 8)), agent.use(DASH, at(30, 8))], [true, false]);
  agent.walkTo(at(1, 1));
  stage.run(0.5);
  near(agent.position, at(6, 8), 0.11);
  assert.deepEqual(
    stage.sent.map(({ grantId }) => grantId),
    [4],
  );
  stage.commit(through(Strategy.DASH, 20, stage.now - 0.1, [at(1, 8), at(6, 8)]), { sequence: 1, grantId: 4 });
  near(toMetres(stage.sent[1].source), at(6, 8));
});

test('a refused grant is taken back', () => {
  const [stage, agent] = start(at(1, 1));
  agent.use({ ...DASH, strategy: Strategy.TELEPORT }, at(1, 30));
  stage.run(0.1);
  near(agent.position, at(1, 7));
  stage.reject(stage.sent[0], Reason.STRATEGY_FORBIDDEN);
  near(agent.position, at(1, 1));
  assert.deepEqual([stage.snaps, stage.refusals], [['teleported', 'tooFar'], ['STRATEGY_FORBIDDEN']]);
});

test('a root refuses clicks, and a held joystick goes on after it', () => {
  const [stage, agent] = start(at(1, 1));
  stage.describe({ condition: Condition.ROOTED });
  agent.walkTo(at(1, 9));
  agent.steer(SOUTH);
  stage.run(1);
  assert.deepEqual([stage.sent, stage.refusals], [[], ['IMMOBILE']]);
  stage.describe({ condition: Condition.FREE });
  stage.run(0.4);
  near(agent.position, at(1, 3));
});

test('no request goes unanswered', () => {
  const [stage, agent] = start(at(1, 1));
  agent.stop();
  stage.run(11);
  agent.stop();
  stage.run(0.1);
  stage.room.isConnected = false;
  stage.run(0.1);
  agent.stop();
  stage.run(0.1);
  agent.stop();
  stage.receive('agentGone', { agentId: 1 });
  assert.deepEqual(stage.refusals, ['TIMED_OUT', 'TIMED_OUT', 'TIMED_OUT', 'NOT_FOUND']);
});

test('a state is announced once, and its bits stay', () => {
  const [stage, agent] = start(at(1, 1));
  agent.isCharacter = true;
  agent.enterState(Uint8Array.of(9));
  agent.walkTo(at(1, 2.5));
  stage.run(1);
  assert.deepEqual(
    stage.sent.map(({ sync, strategy, extra }) => [sync, strategy, ...extra]),
    [SyncKind.BEGIN_AFTER_STATE, SyncKind.UPDATE].map((sync) => [sync, Strategy.CHARACTER_NAV_MOVE, 9]),
  );
});

test('it turns on the spot', () => {
  const [stage, agent] = start(at(1, 1));
  agent.face({ x: -3, y: 7, z: 0 });
  stage.run(0.1);
  near(agent.facing, { x: -1, y: 0, z: 0 });
  assert.deepEqual([strategiesSent(stage), stage.sent[0].face], [['ROTATION'], { x: -1000, y: 0, z: 0 }]);
});

test('only an obstacle in the way stops a prediction', () => {
  const tower = (y, z, ignoredBy) => ({
    obstacleId: 1,
    ignoredBy,
    shape: { center: toWire({ x: 20, y, z }), radius: 2000 },
  });
  const cases = [
    [tower(0, 20), 12.5],
    [tower(0, 22), 17.5],
    [tower(6, 20), 17.5],
    [tower(0, 20, ['']), 17.5],
  ];
  for (const [obstacle, reached] of cases) {
    const [stage, agent] = start(at(10, 20), openField);
    agent.walkTo({ x: 30, y: 0, z: 20 });
    stage.run(0.5);
    stage.receive('obstacles', { set: [obstacle] });
    stage.run(1);
    near(agent.position.x, reached, 0.1);
    assert.deepEqual(stage.sent.at(-1).target, { x: 30000, y: 0, z: 20000 });
  }
});

test('bad input is refused and changes nothing', () => {
  const [stage, agent] = start(at(1, 1));
  const mistakes = [
    () => agent.walkTo({ x: NaN, y: 0, z: 0 }),
    () => agent.walkTo({ x: 1, z: 2 }),
    () => agent.walkTo(at(1, 2), -1),
    () => agent.walkIntoRange(at(1, 2), 0),
    () => agent.flyTo({ x: 3e9, y: 0, z: 0 }),
    () => agent.steer({ x: Infinity, y: 0, z: 0 }),
    () => agent.use({ ...DASH, strategy: Strategy.LINE }, at(1, 2)),
    () => agent.use({ ...DASH, grantId: 1.5 }, at(1, 2)),
    () => (agent.extra = new Uint8Array(65)),
    () => stage.room.addPart('deck', vector.ZERO, { x: 0, y: 0, z: 0, w: 0 }),
  ];
  for (const mistake of mistakes) assert.throws(mistake, RangeError);
  stage.run(1);
  assert.deepEqual(stage.sent, []);
  assert.throws(() => new Stage(undefined, { snapDistance: NaN }), /snapDistance/);
  assert.throws(() => new Stage(undefined, { snapDistanse: 1 }), /no setting snapDistanse/);
});

test('a ticket is read as the command line prints it', () => {
  assert.equal(formatTicket(parseTicket(' 00aBff\r\n')), '00abff');
  for (const text of ['', 'abc', '0x12', '+1']) assert.throws(() => parseTicket(text), RangeError);
});
