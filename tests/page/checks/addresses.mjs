// The page's address opens what its sender saw.
import assert from "node:assert/strict";

// The map's labels, and every choice that the controls show.
function appearance(reader) {
  return reader.page.evaluate(() => [
    ...["clock", "floor", "viewpoint"].map((id) => document.getElementById(id).value),
    document.getElementById("follow").ariaPressed,
    document.getElementById("picked").hidden,
    document.querySelector(".explanation")?.textContent,
    window.paintedLabels.map(({text, left, top}) => [text, Math.round(left), Math.round(top)]),
  ]);
}

export default {
  async "the address keeps up with scrubbing by itself"(reader) {
    await reader.open("skirmish");
    for (const seconds of [2, 9, 7.25]) await reader.seek(seconds);
    await reader.page.waitForFunction(() => location.hash === "#t=7.25");
  },

  async "an address carries the time, view, floor, viewpoint and selection"(reader) {
    await reader.open("skirmish");
    await reader.click("#violations li:nth-child(2) .incident");
    await reader.seek(4.4);
    await reader.select("#viewpoint", "team2");
    await reader.select("#floor", "1");
    await reader.click("#zoom-out");
    assert.equal(new URL(await reader.address()).hash,
      "#t=4.4&view=25,4,21&floor=1&agent=2&as=team2&violation=2");
    for (const change of [() => {}, () => reader.click("#follow"), () => reader.click("#fit")]) {
      await change();
      const sent = await appearance(reader);
      await reader.visit(await reader.address());
      assert.deepEqual(await appearance(reader), sent);
    }
  },

  async "an address may be edited, and nonsense in it is passed over"(reader) {
    await reader.open("skirmish", "#t=x&view=1,2,y&floor=-3.5&agent=77&follow=&as=<b>&violation=9");
    assert.deepEqual(await reader.addressFields(), {t: "0"});
    await reader.page.evaluate(() => {
      location.hash = "#t=1e99&view=1e300,0,0&floor=99";
    });
    await reader.page.waitForFunction(() => document.getElementById("clock").value === "0:12.000");
  },
};
