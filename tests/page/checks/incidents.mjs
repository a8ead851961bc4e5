// Violations and refusals: going to them, and reading what they mean.
import assert from "node:assert/strict";
import fs from "node:fs";
import {explainRefusal, explainViolation} from "../../../tools/navgate/replay/web/explanations.js";
import {CLAIMED, EXPECTED, REFUSED} from "../inks.mjs";
import {assertLabelsApart} from "../reader.mjs";
import {scratchFile} from "../replays.mjs";

function namesInProto(file, prefix) {
  const text = fs.readFileSync(`proto/navgate/v1/${file}`, "utf8");
  return [...text.matchAll(new RegExp(`\\b${prefix}_(\\w+) = [1-9]`, "g"))]
    .map(([, name]) => name.toLowerCase());
}

export default {
  async "a violation is framed with both positions, their distance and its meaning"(reader) {
    await reader.open("skirmish", "#view=1000,1000,2");
    for (const [item, clock, apart, meaning] of [
      [1, "0:02.000", "4.50 m", /Too fast[^]*0\.5 s allowed for lag[^]*odometer/],
      [3, "0:04.000", "14.04 m", /Off the ground[^]*cannot stand[^]*10\.00, 0\.00, 10\.00/],
      [2, "0:03.000", "3.00 m", /up to 5\.0 m[^]*measured on foot[^]*was not believed[^]*leash/],
    ]) {
      await reader.click(`#violations li:nth-child(${item}) .incident`);
      assert.equal(await reader.clock(), clock);
      assert.match(await reader.text(`#violations li:nth-child(${item})`), meaning);
      const texts = await reader.labelTexts();
      for (const text of ["claimed", "expected", apart]) assert.ok(texts.includes(text), text);
      assertLabelsApart(await reader.labels());
      const [claimed, expected] = [await reader.painted(CLAIMED), await reader.painted(EXPECTED)];
      assert.ok(Math.hypot(claimed.x - expected.x, claimed.y - expected.y) > 50);
      // Only the third has a floor over it.
      assert.equal(await reader.page.inputValue("#floor"), item === 3 ? "1" : "2");
    }
    await reader.click(".explanation button");
    await reader.page.waitForFunction(() => document.getElementById("play").textContent === "Play");
    assert.equal(await reader.clock(), "0:03.000");
    await reader.open("skirmish", "#t=3.9&view=22,15,34&agent=2&violation=2");
    await reader.screenshot("manual");
  },

  async "a refusal is explained, and its place is marked"(reader) {
    await reader.open("skirmish");
    await reader.click("#refusals-tab");
    assert.deepEqual(await reader.page.locator("#refusals b").allTextContents(),
      ["No ground there", "No way there", "No such thing"]);
    await reader.click("#refusals .incident");
    assert.match(await reader.text(".explanation"), /cannot stand[^]*off_mesh[^]*nearest ground/);
    assert.notEqual(await reader.painted(REFUSED), null);
    assert.ok((await reader.labelTexts()).includes("3 ↑3.0 m"));
    await reader.click("#only");
    assert.equal(await reader.page.locator("#refusals li").count(), 1);
    await reader.click("#only");
    await reader.click("#refusals li:last-child .incident");
    assert.match(await reader.text("#refusals li:last-child"), /battle server[^]*despawn_agent/);
  },

  "every reason and rule of the protocol has words of its own"() {
    const violation = {claimed: [0, 0, 0], expected: [0, 0, 0]};
    const titles = [
      ...namesInProto("move.proto", "REASON").map((reason) => explainRefusal({reason})),
      ...["other", ...namesInProto("journal.proto", "RULE")]
        .map((rule) => explainViolation({...violation, rule}, {})),
    ].map(({title}) => title);
    assert.ok(titles.length >= 22);
    assert.equal(new Set(titles).size, titles.length);
  },

  async "another config's violations are told apart, and explained by its settings"(reader) {
    const config = scratchFile("strict.json", JSON.stringify({maps: {yard: "unused"},
      movement: {lag_credit_ms: 100, enforce: false}, profiles: {default: {}, ogre: {}}}));
    await reader.open("kept", "#violation=1", ["--config", config]);
    assert.match(await reader.text("#notice"), /another config/);
    assert.match(await reader.text("#violations li:first-child"),
      /Only in this replay[^]*0\.1 s allowed[^]*Enforcement was off/);
  },

  async "requests that were only counted are shown"(reader) {
    await reader.open("voyage");
    const counted = /only counted: (\d+) from player 1\.$/.exec(await reader.text("#unstored"))[1];
    assert.equal(Number(counted) + Number(await reader.text("#refusals-count")), 1000);
  },
};
