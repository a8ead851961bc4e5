// Ten minutes with 2,000 agents.
import assert from "node:assert/strict";
import fs from "node:fs";
import {FIRST_TEAM, SECOND_TEAM} from "../inks.mjs";
import {assertLabelsApart, assertNear} from "../reader.mjs";
import {journalOf, replayOf} from "../replays.mjs";

const SECONDS = 600;

export default {
  async "a long match with 2,000 agents is small, and all of it can be reached"(reader) {
    journalOf("siege", SECONDS);
    const {file, report} = replayOf("siege");
    assert.ok(report.move_count > 60000 && fs.statSync(file).size < report.move_count * 50);

    // Just before this, the agent was where its earlier moves had brought it.
    const late = report.violations.at(-10);
    await reader.open("siege", `#t=${late.time - 0.001}&agent=${late.agent}`);
    assert.equal(await reader.text("#agents-count"), "2,000");
    assert.ok(await reader.painted(FIRST_TEAM) && await reader.painted(SECOND_TEAM));
    assertLabelsApart(await reader.labels());
    await reader.screenshot("siege");
    assert.equal((await reader.agentRows()).length, 50);
    const position = (await reader.agentFacts()).Position.split(", ");
    late.recorded.expected.forEach((metres, i) => assertNear(Number(position[i]), metres, 0.03));

    await reader.fill("#search", "1999");
    await reader.click("#agents button");
    assert.equal(await reader.text("#picked-name"), "Agent 1999");
    await reader.click("#follow");
    await reader.select("#viewpoint", "team1");
    assert.equal(await reader.text("#status"), "Sees 2,000 of 2,000 agents");
    await reader.seek(SECONDS - 8);
    await reader.select("#speed", "16");
    await reader.click("#play");
    await reader.page.waitForFunction(() => document.getElementById("clock").value === "10:00.000");

    await reader.click("#violations-tab");
    await reader.click("#violations-later");
    assert.equal(await reader.page.locator("#violations li").count(), 200);
    await reader.press("p");
    assert.equal(await reader.clock(), "9:58.000");
    assert.match(await reader.text("#violations li:last-child"), /9:58\.000[^]*Claimed/);
  },
};
