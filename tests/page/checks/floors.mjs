// "Floors up to", on the arena: a gallery at 3 m with ground under it, and a ramp.
import assert from "node:assert/strict";
import {LINK, LOWEST_GROUND, OBSTACLE, SECOND_TEAM} from "../inks.mjs";

const GALLERY = "view=8,23,18";

// The colours on a stretch of a line along X, close enough together to meet its dashes.
async function coloursAlong(reader, fromX, z) {
  const colours = new Set();
  for (let i = 0; i < 4; i++) colours.add(await reader.colourAt(fromX + i * 0.1, z));
  return colours;
}

export default {
  async "the floors are the map's own, with their heights"(reader) {
    await reader.open("skirmish", "#view=22,15,34");
    assert.deepEqual(await reader.page.locator("#floor option").allTextContents(),
      ["2, at 3.0 m", "1, at 0.0 m"]);
    assert.match(await reader.text("#key"), /height 0 m\s*4 m/);
    await reader.select("#floor", "1");
    for (const [x, z] of [[6, 27], [3, 12], [30, 20], [38, 2], [22, 25], [43, 14]]) {
      assert.equal(await reader.colourAt(x, z), LOWEST_GROUND);
    }
  },

  async "a hidden floor takes its agents, obstacles and links with it"(reader) {
    await reader.open("skirmish", `#${GALLERY}`);
    assert.deepEqual((await reader.labelTexts()).sort(), ["3 ↑3.0 m", "4 below"]);
    assert.equal(await reader.colourAt(3, 23), SECOND_TEAM);
    assert.equal(await reader.colourAt(8, 22), OBSTACLE);
    assert.notEqual(await reader.painted(LINK), null);
    await reader.select("#floor", "1");
    assert.deepEqual(await reader.labelTexts(), ["4"]);
    assert.equal(await reader.painted(SECOND_TEAM), null);
    assert.equal(await reader.colourAt(8, 22), LOWEST_GROUND);
    assert.equal(await reader.painted(LINK), null);
    assert.equal(await reader.text("#status"), "1 agent on hidden floors");
  },

  async "a route and a trail end where they reach a hidden floor"(reader) {
    await reader.open("skirmish", "#t=1.2&view=13,26,20&agent=1");
    assert.ok((await coloursAlong(reader, 5, 28)).size > 1);
    await reader.select("#floor", "1");
    assert.deepEqual(await coloursAlong(reader, 5, 28), new Set([LOWEST_GROUND]));
    assert.ok((await coloursAlong(reader, 17, 28)).size > 1);
    await reader.open("skirmish", `#t=8&${GALLERY}&agent=3&floor=1`);
    assert.equal(await reader.colourAt(4.5, 22), LOWEST_GROUND);
    assert.notEqual(await reader.colourAt(6, 17), LOWEST_GROUND);
    await reader.press("]");
    assert.notEqual(await reader.colourAt(4.5, 22), await reader.colourAt(3, 26));
  },

  // Its move is one straight line from 0 m to 3 m, which is nearer the ground floor at this point.
  async "an agent that has climbed the ramp is upstairs"(reader) {
    await reader.open("skirmish", "#t=3.45&agent=1");
    assert.match((await reader.agentFacts()).Position,
      /^10\.\d\d, (2\.9\d|3\.00), 28\.00, floor 2$/);
    await reader.seek(1.2);
    assert.match((await reader.agentFacts()).Position, /^22\.\d\d, 0\.0\d, 28\.00, floor 1$/);
  },

  async "following an agent takes away the floor over it"(reader) {
    await reader.open("skirmish", "#follow=4");
    assert.equal(await reader.page.inputValue("#floor"), "1");
    await reader.open("skirmish", "#follow=3&floor=1");
    assert.equal(await reader.page.inputValue("#floor"), "2");
  },
};
