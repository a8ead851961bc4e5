// Picking and following agents, their teams, bodies and labels, and who could see them.
import assert from "node:assert/strict";
import {FIRST_TEAM, LOWEST_GROUND, NEUTRAL, SECOND_TEAM} from "../inks.mjs";
import {assertLabelsApart} from "../reader.mjs";

async function unseenAgents(reader) {
  const rows = await reader.agentRows();
  return rows.filter(([, , notes]) => notes.endsWith("unseen")).map(([id]) => Number(id));
}

export default {
  async "a click picks an agent, and the map follows it"(reader) {
    await reader.open("skirmish", "#view=22,15,34");
    await reader.page.click("#map", {position: await reader.pixelOf(29.2, 4)});
    await reader.settle();
    assert.deepEqual(await reader.agentFacts(), {"Owner": "player 2", "Team": "team 2",
      "Profile": "default", "Position": "29.00, 0.00, 4.00, floor 1", "Doing": "Standing",
      "Body": "0.50 m in radius", "Seen by": "team 2"});
    await reader.click("#follow");
    await reader.seek(8);
    assert.deepEqual((await reader.view()).slice(0, 2), [21, 14]);
    await reader.page.focus("#map");
    await reader.press("ArrowLeft");
    assert.equal(await reader.page.getAttribute("#follow", "aria-pressed"), "false");
    await reader.page.click("#map", {position: await reader.pixelOf(30, 24)});
    await reader.page.waitForSelector("#picked", {state: "hidden"});
  },

  async "teams have colours, bodies their size, and a walk leaves a trail"(reader) {
    await reader.open("skirmish", "#view=22,15,34");
    assert.deepEqual([await reader.colourAt(23, 28), await reader.colourAt(2, 2),
      await reader.colourAt(29, 4), await reader.colourAt(38, 20)],
    [FIRST_TEAM, FIRST_TEAM, SECOND_TEAM, NEUTRAL]);
    await reader.open("skirmish", "#view=28,4,6");
    assert.notEqual(await reader.colourAt(29, 3.55), LOWEST_GROUND);
    assert.equal(await reader.colourAt(29, 3.45), LOWEST_GROUND);
    assert.equal(await reader.colourAt(28, 4), LOWEST_GROUND);
    await reader.seek(2.9);
    assert.notEqual(await reader.colourAt(28, 4), LOWEST_GROUND);
    await reader.seek(9);
    assert.equal(await reader.colourAt(28, 4), LOWEST_GROUND);
    await reader.open("skirmish", "#t=9&view=28,4,6&agent=2");
    assert.notEqual(await reader.colourAt(28, 4), LOWEST_GROUND);
  },

  async "labels in a crowd do not overprint"(reader) {
    await reader.open("skirmish", "#t=10&agent=105&view=19,9,60");
    const counts = [];
    for (let zooms = 0; zooms < 4; zooms++) {
      const labels = await reader.labels();
      assertLabelsApart(labels);
      assert.ok(labels.some(({text}) => text === "105"));
      counts.push(labels.filter(({text}) => /^1\d\d$/.test(text)).length);
      await reader.press("+", "+");
    }
    assert.ok(counts[0] < 12 && counts.includes(12), String(counts));
  },

  async "a team does not see into brush, through floors or out of range"(reader) {
    await reader.open("skirmish", "#t=8&view=22,15,34");
    assert.equal(await reader.colourAt(21, 14), SECOND_TEAM);
    await reader.select("#viewpoint", "team1");
    assert.deepEqual(await unseenAgents(reader), [2, 20]);
    assert.notEqual(await reader.colourAt(21, 14), SECOND_TEAM);
    assert.equal(await reader.colourAt(20, 3), LOWEST_GROUND);
    assert.ok(await reader.colourAt(38, 2) < LOWEST_GROUND);
    await reader.screenshot("sight");
    await reader.select("#viewpoint", "team2");
    await reader.seek(0.5);
    assert.ok((await unseenAgents(reader)).includes(4));
  },

  async "with only a view radius, a team sees what its players do"(reader) {
    await reader.open("radius", "#t=0.5&as=player4");
    assert.equal(await reader.text("#status"), "Sees 2 of 17 agents");
    await reader.select("#viewpoint", "team1");
    assert.equal(await reader.text("#status"), "Sees 3 of 17 agents");
    await reader.select("#viewpoint", "player3");
    await reader.seek(10);
    assert.match(await reader.text("#status"), /^Not connected/);
    await reader.seek(0.5);
    assert.equal(await reader.text("#status"), "Sees 2 of 17 agents");
  },

  async "an agent that nobody sees is rooted, freed and killed all the same"(reader) {
    await reader.open("skirmish", "#agent=20");
    for (const [seconds, condition] of [[3.5, "rooted"], [5.5, undefined], [9.5, "dead"]]) {
      await reader.seek(seconds);
      const facts = await reader.agentFacts();
      assert.deepEqual([facts.Condition, facts["Seen by"]], [condition, "no team"]);
    }
  },
};
