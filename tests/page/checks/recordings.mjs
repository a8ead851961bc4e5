// What a journal can hold is drawn.
import assert from "node:assert/strict";
import {DECK, DOOR, FIRST_TEAM, LOWEST_GROUND, OBSTACLE, channels} from "../inks.mjs";
import {assertNear} from "../reader.mjs";

const ROOM = "../</script><img src=x onerror=\"hacked=1\">&amp;";
const PROFILE = "<b id=\"hacked\">ogre</b><!--<script>";
const ARENA = "view=22,15,34";

export default {
  async "markup in names stays text"(reader) {
    await reader.open("markup", "#agent=3");
    assert.equal(await reader.text("h1"), ROOM);
    assert.deepEqual((await reader.agentRows())[2], ["3", "server", PROFILE, "5.00, 3.00, 16.00"]);
    assert.equal((await reader.agentFacts()).Profile, PROFILE);
    assert.ok(await reader.page.evaluate(() => !("hacked" in window) && !document.images.length));
  },

  async "the timeline moves agents, shuts a door and despawns"(reader) {
    await reader.open("kept");
    const before = await reader.painted(FIRST_TEAM);
    await reader.seek(1.9);
    assert.equal((await reader.agentRows())[0][3], "6.50, 0.00, 10.00");
    assert.ok((await reader.painted(FIRST_TEAM)).x > before.x + 20);
    assert.equal(await reader.painted(DOOR), null);
    await reader.seek(5.6);
    assert.equal(await reader.text("#status"), "Closed: gate");
    assert.notEqual(await reader.painted(DOOR), null);
    await reader.seek(12);
    assert.deepEqual((await reader.agentRows()).map(([id]) => id), ["1", "2"]);
  },

  async "a part of a match starts with everyone in place, and as seen"(reader) {
    await reader.open("radius", "#t=8&as=player2");
    const whole = await reader.agentRows();
    await reader.open("radius", "#as=player2", ["--from", "8", "--to", "10", "--agent", "2"]);
    assert.equal(await reader.clock(), "0:08.000");
    assert.deepEqual(await reader.agentRows(), whole);
    assert.notEqual(await reader.painted(DOOR), null);
    assert.equal(await reader.text("#violations-count"), "0");
    assert.equal(await reader.text("#picked-name"), "Agent 2");
  },

  async "a gliding part carries its rider and its obstacle"(reader) {
    await reader.open("voyage", "#t=1.1");
    const before = await reader.painted(DECK);
    await reader.seek(3);
    assert.equal((await reader.agentRows())[0][3], "28.41, 0.00, 6.59");
    const deck = await reader.painted(DECK);
    assert.ok(deck.x < before.x - 50);
    assertNear((await reader.painted(OBSTACLE)).x, deck.x, 5);
    await reader.screenshot("voyage");
    await reader.seek(5.4);
    assert.equal(await reader.painted(DECK), null);
    assert.notEqual(await reader.painted(OBSTACLE), null);
    await reader.seek(5.9);
    assert.equal((await reader.agentRows())[0][3], "25.00, 0.00, 6.00");
    assert.equal(await reader.painted(OBSTACLE), null);
  },

  async "zones are told apart, and an obstacle moves with a part that is placed"(reader) {
    await reader.open("skirmish", `#${ARENA}`);
    const brush = channels(await reader.colourAt(21, 14));
    const slow = channels(await reader.colourAt(33, 13));
    assert.ok(brush.green > brush.blue && slow.blue > slow.green + 15);
    assert.notEqual(await reader.colourAt(36, 19), LOWEST_GROUND);
    assert.equal(await reader.colourAt(33, 19), LOWEST_GROUND);
    assert.match(await reader.text("#key"), /brush\s+slow zone\s+zone/);
    assert.equal(await reader.colourAt(43, 16), OBSTACLE);
    await reader.seek(10);
    assert.notEqual(await reader.colourAt(43, 16), OBSTACLE);
    assert.equal(await reader.colourAt(43, 6), OBSTACLE);
    assert.equal(await reader.colourAt(43, 4), LOWEST_GROUND);
  },

  async "a journal that begins at a snapshot has all that the room had"(reader) {
    await reader.open("restored", `#${ARENA}&agent=1`);
    assert.match(await reader.text("#notice"), /restored/);
    assert.equal((await reader.agentRows()).length, 17);
    assert.equal(await reader.colourAt(14, 12), OBSTACLE);
    assert.notEqual(await reader.colourAt(21, 14), LOWEST_GROUND);
    const {Owner, Team, Doing} = await reader.agentFacts();
    assert.deepEqual([Owner, Team, Doing],
      ["player 1, not connected", "team 1", "Walking at 5.0 m/s"]);
    await reader.select("#viewpoint", "team1");
    assert.match(await reader.text("#status"), /^Sees 14 of 17/);
    await reader.seek(5);
    assert.equal((await reader.agentFacts()).Owner, "player 1");
  },
};
