// The keyboard, the mouse, and a phone.
import assert from "node:assert/strict";
import {CLAIMED, EXPECTED} from "../inks.mjs";
import {PHONE, assertNear} from "../reader.mjs";

async function touch(reader, ...grips) {
  const input = await reader.page.context().newCDPSession(reader.page);
  for (const [i, grip] of [...grips, []].entries()) {
    const type = i === 0 ? "touchStart" : grip.length ? "touchMove" : "touchEnd";
    const touchPoints = grip.map(([x, y], id) => ({x, y, id}));
    await input.send("Input.dispatchTouchEvent", {type, touchPoints});
    await reader.settle();
  }
}

async function assertOnScreen(reader, selector) {
  const {x, y, width, height} = await reader.page.locator(selector).boundingBox();
  const screen = reader.page.viewportSize();
  assert.ok(x >= 0 && y >= 0 && x + width <= screen.width + 1 && y + height <= screen.height + 1,
    `${selector} is not all on the screen`);
}

export default {
  async "keys on the timeline move time by useful steps"(reader) {
    await reader.open("skirmish");
    await reader.page.focus("#time");
    for (const [key, clock] of [["ArrowRight", "0:01.000"], ["Shift+ArrowRight", "0:11.000"],
      ["ArrowDown", "0:10.000"], [",", "0:09.900"], ["p", "0:06.000"], ["Home", "0:00.000"],
      ["n", "0:02.000"], ["n", "0:03.000"], ["PageUp", "0:12.000"]]) {
      await reader.press(key);
      assert.equal(await reader.clock(), clock, key);
    }
    await reader.fill("#clock", "0:11.5");
    await reader.press("Enter");
    assert.equal(await reader.page.inputValue("#time"), "11500");
    await reader.page.focus("#time");
    await reader.press("Space");
    await reader.page.waitForFunction(() => document.getElementById("clock").value === "0:12.000");
    assert.equal(await reader.text("#play"), "Play");
  },

  async "keys on the map pan, zoom, pick and follow"(reader) {
    await reader.open("skirmish", "#view=20,15,30");
    await reader.page.focus("#map");
    await reader.press("ArrowRight", "ArrowUp", "+");
    const [x, z, span] = await reader.view();
    assert.ok(x > 22 && z > 17 && span === 20);
    await reader.press("a", "a", "a", "Shift+A", "f");
    assert.deepEqual(await reader.addressFields(), {t: "0", view: "29,4,20", follow: "2"});
    await reader.press("0", "[", "Escape");
    assert.deepEqual(await reader.addressFields(), {t: "0", floor: "1"});
    await reader.press("?");
    assert.ok(await reader.page.isVisible("#help"));
    await reader.screenshot("help");
  },

  async "the mouse drags the map, zooms on a place and reads its height"(reader) {
    await reader.open("skirmish", "#view=20,15,40");
    const {mouse} = reader.page;
    const [box, start] = [await reader.mapBox(), await reader.pixelOf(6, 25)];
    const [x, y] = [Math.round(box.x + start.x), Math.round(box.y + start.y)];
    await mouse.move(x, y);
    await reader.page.waitForFunction(() =>
      /, 3\.00, /.test(document.getElementById("pointer").textContent));
    await mouse.down();
    await mouse.move(x + 100, y + 50);
    await mouse.up();
    await mouse.wheel(0, -300);
    await reader.page.waitForFunction(() => !/,40$/.test(location.hash));
    const end = await reader.pixelOf(6, 25);
    assertNear(end.x, start.x + 100, 3);
    assertNear(end.y, start.y + 50, 3);
  },

  async "on a phone, fingers pan, zoom and pick"(_, phone) {
    await phone.open("skirmish", "#view=29,4,30");
    await touch(phone, [[160, 200], [220, 200]],
      [[145, 200], [235, 200]], [[130, 200], [250, 200]]);
    const [x, , span] = await phone.view();
    assertNear(span, 15, 0.1);
    await touch(phone, [[200, 200]], [[170, 200]], [[140, 200]]);
    assert.ok((await phone.view())[0] > x + 2);
    const agent = await phone.pixelOf(29, 4);
    await phone.page.tap("#map", {position: {x: agent.x + 15, y: agent.y}});
    await phone.page.waitForSelector("#agent");
    assert.equal(await phone.text("#picked-name"), "Agent 2");
    await phone.screenshot("phone-agent");
  },

  async "on a phone, either way up, a chosen violation and the map are both in sight"(_, phone) {
    for (const [width, height] of [[320, 568], [800, 360], Object.values(PHONE.viewport)]) {
      await phone.page.setViewportSize({width, height});
      await phone.open("skirmish");
      await phone.click("#violations li:last-child .incident");
      for (const part of ["#map", "#time", "#floor", "#speed", "#open-help", "#agents-tab",
        "[aria-expanded=true]"]) await assertOnScreen(phone, part);
      assert.ok((await phone.mapBox()).height >= 180);
      assert.ok(await phone.painted(CLAIMED) && await phone.painted(EXPECTED));
      await phone.screenshot(`phone-${width}`);
    }
  },
};
