import assert from 'node:assert/strict';
import test from 'node:test';
import { Strategy, SyncKind, vector } from 'navgate';
import { Pose } from '../dist/geometry/pose.js';
import { Route } from '../dist/movement/route.js';
import { ServerClock } from '../dist/net/server-clock.js';
import { near, record, seeded } from './support/checks.js';
import { at, gridGround, gridMesh, height, randomPoint } from './support/grid-level.js';
import { CATCH_UP_SPEED, FRAME, PLAYER, Stage, through, wireTime } from './support/stage.js';

const AGENT_EVENTS = ['stateRequested', 'moveStarted', 'linkEntered', 'linkLeft', 'snapped'];

function start(position, ground, settings) {
  const stage = new Stage(ground, settings);
  return [stage, stage.add(position)];
}

function assertSmooth(stage) {
  assert.deepEqual(stage.snaps, []);
  assert.ok(stage.topSpeed <= CATCH_UP_SPEED + 0.05, `${stage.topSpeed} m/s`);
}

test('it is reckoned along the corners by server time', () => {
  const [stage, agent] = start(at(1, 1));
  stage.commit(stage.walk(0, at(1, 1), at(6, 1), at(6, 4)), { face: { x: -1000, y: 0, z: 0 } });
  stage.run(0.5);
  near(agent.position, at(3.5, 1));
  near(agent.velocity, at(5, 0));
  stage.run(0.9);
  near(agent.position, at(6, 3));
  near(agent.facing, at(0, 1));
  stage.run(1);
  near(agent.position, at(6, 4));
  near(agent.facing, at(-1, 0));
});

test('the highest version wins, until a Welcome, which also drops whoever is not named again', () => {
  const [stage, agent] = start(at(1, 1));
  stage.commit(stage.walk(0, at(1, 1), at(4, 1)), { version: 9n });
  stage.commit(stage.walk(0, at(1, 1), at(1, 4)), { version: 8n });
  stage.run(1);
  near(agent.position, at(4, 1));
  stage.greet();
  stage.describe({ move: stage.walk(0, at(4, 1), at(4, 4)) });
  stage.receive('pong', { serverTime: wireTime(stage.now) });
  stage.run(1);
  near(stage.agent.position, at(4, 4));
  assert.equal(stage.agent, agent);
  stage.greet();
  stage.receive('pong', { serverTime: wireTime(stage.now) });
  assert.equal(stage.room.agents.size, 0);
});

test('changing hands replaces the agent', () => {
  const [stage] = start(at(1, 1));
  const heard = record(stage.room, ['agentAdded', 'agentRemoved'], (agent) => agent.constructor.name);
  stage.describe({ owner: PLAYER });
  assert.deepEqual(heard, ['agentRemoved RemoteAgent', 'agentAdded OwnAgent']);
});

test('a late move is caught up round its corners', () => {
  const [stage, agent] = start(at(1, 1));
  stage.commit(stage.walk(0.7, at(1, 1), at(3, 1), at(3, 30)));
  assert.ok(agent.isCatchingUp);
  stage.run(1, () => near(Math.min(Math.abs(agent.position.z - 1), Math.abs(agent.position.x - 3)), 0, 0.001));
  near(agent.position, at(3, 7.5));
  assertSmooth(stage);
});

test('every turn among walls that a stall hides is made up within a second, with no jump', () => {
  for (let seed = 0; seed < 200; seed++) {
    const random = seeded(seed);
    const home = randomPoint(random);
    const [stage, agent] = start(home, gridMesh);
    stage.commit(stage.walk(0, ...gridMesh.findRoute(home, randomPoint(random))));
    stage.run(2 * random());
    const turn = stage.walk(0, ...gridMesh.findRoute(agent.serverPosition, seed % 2 ? home : randomPoint(random)));
    stage.run(0.49);
    stage.commit(turn);
    stage.run(0.91);
    near(agent.position, agent.serverPosition, 0.5);
    assertSmooth(stage);
  }
});

test('one that is shown a little ahead slows down and does not turn back', () => {
  const [stage, agent] = start(at(1, 1));
  stage.commit(stage.walk(0, at(1, 1), at(1, 40)));
  stage.run(1);
  stage.commit(stage.walk(0, at(1, 5.7), at(1, 40)));
  stage.run(0.5, () => assert.ok(agent.velocity.z > 0 && agent.velocity.z < 5.01));
  near(agent.position, at(1, 8.2));
});

test('it snaps from five metres or for a teleport, and tells when a hit is unfair', () => {
  const [stage, agent] = start(at(1, 3.9));
  const fairness = record(agent, ['hitFairnessChanged'], () => agent.isHitFair);
  stage.commit(stage.walk(0, at(1, 8.8)));
  stage.run(1);
  assert.deepEqual(fairness, ['hitFairnessChanged false', 'hitFairnessChanged true']);
  stage.commit(stage.walk(0, at(1, 13.81)));
  near(agent.position, at(1, 13.81));
  stage.commit(through(Strategy.TELEPORT, 5, stage.now, [at(1, 13.81), at(2, 14)]));
  near(agent.position, at(2, 14));
  assert.deepEqual(stage.snaps, ['tooFar', 'teleported']);
});

test('the thresholds are settings', () => {
  const [stage, agent] = start(at(1, 1), undefined, { snapDistance: 2, fairHitDistance: 1, catchUpBoost: 0.2 });
  stage.commit(stage.walk(0, at(1, 2.5)));
  assert.ok(!agent.isHitFair);
  stage.run(2);
  near(stage.topSpeed, 1);
  stage.commit(stage.walk(0, at(1, 5)));
  assert.deepEqual(stage.snaps, ['tooFar']);
});

test('it snaps rather than cross a wall, unless the game has a way round', () => {
  for (const ground of [gridGround, gridMesh]) {
    const [stage, agent] = start(at(5.9, 8), ground);
    stage.commit(stage.walk(0, at(8, 5.9)));
    stage.run(1.5, () => assert.ok(agent.position.x <= 6.1 || agent.position.z <= 6.1));
    near(agent.position, at(8, 5.9));
    assert.deepEqual(stage.snaps, ground === gridMesh ? [] : ['offMesh']);
  }
});

test('it follows the ground between corners, and not in the air', () => {
  const [stage, agent] = start(at(10, 1), gridGround);
  stage.commit(stage.walk(0, at(10, 1), at(40, 1)));
  stage.run(6, () => near(agent.position.y, height(agent.position.x), 0.02));
  stage.commit(through(Strategy.JUMP, 10, stage.now, [at(40, 1), at(10, 1)]));
  stage.run(3, () => near(agent.position.y, 0, 0.001));
  near(agent.position, at(10, 1));
});

test('links and states are told in order, also within one long frame', () => {
  for (const pass of [(stage) => stage.run(3), (stage) => stage.frame(3)]) {
    const [stage, agent] = start(at(13, 21), gridMesh);
    const heard = record(agent, AGENT_EVENTS, (from, to) => to && `${from.z}-${to.z}`);
    const move = stage.walk(0, at(13, 21), at(13, 23), at(13, 27), at(13, 29));
    stage.commit(move, { linkSegments: [1], sync: SyncKind.BEGIN_AFTER_STATE });
    pass(stage);
    assert.deepEqual(heard, ['stateRequested', 'moveStarted', 'linkEntered 23-27', 'linkLeft']);
  }
});

test('the clock trusts the quickest ping and never jumps', () => {
  const clock = new ServerClock();
  clock.addSample(10, 5_010_475n, 10.55);
  clock.advance(10.55);
  clock.addSample(10.4, 5_010_475n, 10.55);
  clock.addSample(10, 5_010_075n, 10.55);
  for (let frame = 1; frame <= 300; frame++) {
    const before = clock.milliseconds;
    clock.advance(10.55 + frame * 0.01);
    near(clock.milliseconds - before, 10, 1.001);
  }
  near(clock.milliseconds, 5_013_550);
  near(clock.roundTrip, 0.15, 1e-6);
  near(clock.latestRoundTrip, 0.55, 1e-6);
});

// Over the ridge, round two corners, and along a link that outlasts a slice.
const CORNERS = [at(10.003, 1), at(40, 1.337), at(40.7, 4), at(46.5, 13), at(45, 16)];
const LINK = 2;
const HORIZON = 1.5;

/** Tells a stage the route as the server would. Each slice but the first comes after a delay. */
function slicer(stage, delay) {
  const whole = { ...stage.walk(0, ...CORNERS), linkSegments: [LINK], face: { x: 0, y: 0, z: -1000 } };
  const route = Route.ofMove(whole, Pose.IDENTITY);
  const began = stage.now;
  const cut = (age) => {
    const [from, to] = [age, age + HORIZON].map((time) => route.place(route.progressOf(whole, time), gridMesh, 0.1));
    const continues = to.segment + 1 < route.count;
    const between = CORNERS.slice(from.segment + 1, continues ? to.segment + 1 : to.segment);
    const slice = through(Strategy.NAV_MOVE, 5, began + age, [from.point, ...between, to.point]);
    const duration = continues ? HORIZON * 1000 : whole.duration - age * 1000;
    const linkSegments = from.segment <= LINK && LINK <= to.segment ? [LINK - from.segment] : [];
    const [speed, face] = [Math.ceil((slice.distance * 1000) / duration), continues ? undefined : whole.face];
    return { ...slice, duration, speed, continues, linkSegments, face, sync: SyncKind.UPDATE };
  };
  stage.commit(cut(0), { sync: SyncKind.BEGIN_AFTER_STATE });
  let age = HORIZON / 2;
  const sendIfDue = () => {
    if (!stage.agent.move.continues || stage.now < began + age + delay) return;
    stage.deliver('move', { ...cut(age), version: ++stage.version });
    age += HORIZON / 2;
  };
  return { whole, runFrame: () => stage.frame(FRAME, sendIfDue) };
}

test('slices show what the whole route shows', () => {
  for (const delay of [-0.02, 0, 0.075, 0.49, 0.74]) {
    const [[wholeStage, truth], [stage, agent]] = [start(CORNERS[0], gridMesh), start(CORNERS[0], gridMesh)];
    const heard = record(agent, AGENT_EVENTS);
    const { whole, runFrame } = slicer(stage, delay);
    wholeStage.commit(whole);
    for (let frame = 0; frame < 1100; frame++) {
      wholeStage.run(FRAME);
      runFrame();
      near(agent.position, truth.position, 0.15);
      assert.ok(!agent.isCatchingUp && (agent.isMoving || vector.distance(agent.position, CORNERS.at(-1)) < 0.01));
      if (CORNERS.some((corner) => vector.flatDistance(corner, truth.position) < 0.2)) continue;
      near(agent.facing, truth.facing);
      near(vector.flat(agent.velocity), vector.flat(truth.velocity), 0.15);
    }
    assert.deepEqual(heard, AGENT_EVENTS.slice(0, 4));
    near(agent.facing, at(0, -1));
  }
});

test('a late slice is waited for and caught up', () => {
  const [stage, agent] = start(CORNERS[0], gridMesh);
  const heard = record(agent, AGENT_EVENTS);
  const { runFrame } = slicer(stage, 1.2);
  let waits = 0;
  for (let frame = 0; frame < 1200; frame++) {
    runFrame();
    if (agent.isMoving && vector.isZero(agent.velocity)) waits++;
  }
  assert.deepEqual(heard, AGENT_EVENTS.slice(0, 4));
  assert.ok(waits > 10 && !agent.isMoving);
  near(agent.position, CORNERS.at(-1));
});

test('a new route or speed after a slice is a new move', () => {
  for (const [speed, end] of [
    [5, at(4, 8)],
    [3, at(8.5, 1)],
  ]) {
    const [stage, agent] = start(at(1, 1));
    const heard = record(agent, AGENT_EVENTS);
    stage.commit(stage.walk(0, at(1, 1), at(8.5, 1)), { continues: true });
    stage.run(0.6);
    stage.commit(through(Strategy.NAV_MOVE, speed, stage.now, [at(4, 1), end]), { sync: SyncKind.UPDATE });
    assert.deepEqual(heard, ['moveStarted', 'moveStarted']);
  }
});
