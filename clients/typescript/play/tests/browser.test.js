// Two tabs play against each other in Chromium: one at a desk, and one on a phone. They know only what the page shows.
// Input is repeated until it has its effect, since a slow machine may drop a frame or a prediction.
import assert from 'node:assert/strict';
import test from 'node:test';
import { drawFewerFrames, launchBrowser, PATIENCE_MS } from '../../../../tests/support/browser.mjs';
import { until } from '../../tests/support/checks.js';
import { launch } from './launch.js';

const DESK = { viewport: { width: 920, height: 500 } };
const PHONE = { viewport: { width: 360, height: 600 }, hasTouch: true, isMobile: true };
const REPEAT_MILLISECONDS = 400;

class Tab {
  errors = [];

  static async open(browser, address, device) {
    const page = await (await browser.newContext(device)).newPage();
    const tab = Object.assign(new Tab(), { page, press: device.hasTouch ? 'tap' : 'click' });
    page.setDefaultTimeout(PATIENCE_MS);
    page.on('pageerror', (error) => tab.errors.push(error));
    await page.addInitScript(drawFewerFrames);
    await page.goto(address);
    await page.evaluate(() => {
      const note = document.querySelector('#note');
      window.notes = [];
      new MutationObserver(() => window.notes.push(note.textContent)).observe(note, { childList: true, subtree: true });
    });
    await until(() => tab.text('#place'));
    return tab;
  }

  text(selector) {
    return this.page.evaluate((wanted) => document.querySelector(wanted).textContent, selector);
  }

  has(selector) {
    return this.page.evaluate((wanted) => !!document.querySelector(wanted), selector);
  }

  wasTold(words) {
    return this.page.evaluate((wanted) => window.notes.some((note) => note.includes(wanted)), words);
  }

  async place() {
    const [x, z] = (await this.text('#place')).split(',').map(parseFloat);
    return { x, z };
  }

  /** Clicks or taps at a share of an element's width and height. */
  async touch(selector, across = 0.5, down = 0.5) {
    const { x, y, width, height } = await this.page.locator(selector).boundingBox();
    const device = this.press === 'tap' ? this.page.touchscreen : this.page.mouse;
    await device[this.press](x + across * width, y + down * height);
  }

  async repeat(action, condition) {
    let actedAt = -Infinity;
    await until(async () => {
      if (await condition()) return true;
      if (performance.now() - actedAt < REPEAT_MILLISECONDS) return false;
      await action();
      actedAt = performance.now();
      return false;
    });
  }

  head(x, z) {
    return this.touch('#minimap', x / 160, z / 100);
  }

  walkTo(x, z) {
    const isThere = (place) => Math.hypot(place.x - x, place.z - z) < 2.5;
    return this.repeat(
      () => this.head(x, z),
      () => this.place().then(isThere),
    );
  }

  complete(step, action) {
    return this.repeat(action, () => this.has(`#step-${step}.done`));
  }

  /** Of a coarse sample of the field's pixels. */
  countColours() {
    return this.page.evaluate(() => {
      const pixels = document.querySelector('#field').getContext('2d').getImageData(0, 100, 300, 200).data;
      return new Set(new Uint32Array(pixels.buffer)).size;
    });
  }
}

async function playAtDesk(tab) {
  const { keyboard } = tab.page;
  await keyboard.down('KeyS');
  await until(async () => (await tab.place()).z > 51);
  await keyboard.up('KeyS');
  await tab.complete('wall', () => keyboard.press('Digit3'));
  await tab.repeat(
    () => tab.touch('#field', 0.65, 0.42),
    async () => (await tab.place()).x > 58,
  );
  await tab.complete('dash', () => keyboard.press('Digit1'));

  await keyboard.press('l');
  await keyboard.press('c');
  const runToAndFro = async () => tab.head((await tab.place()).x < 72 ? 90 : 55, 48);
  await tab.repeat(runToAndFro, () => tab.wasTold('This page claimed a place'));
  await until(async () => parseInt(await tab.text('#ping')) >= 300 && (await tab.text('#caught')) !== '0');
  await keyboard.press('c');
  await keyboard.press('l');
  await tab.walkTo(72, 51);
}

async function playOnPhone(tab) {
  const input = await tab.page.context().newCDPSession(tab.page);
  const finger = (type, ...touchPoints) => input.send('Input.dispatchTouchEvent', { type, touchPoints });
  await finger('touchStart', { x: 180, y: 350 });
  await finger('touchMove', { x: 180, y: 280 });
  await until(async () => (await tab.place()).z < 49);
  await finger('touchEnd');
  await tab.repeat(
    () => tab.touch('#field', 0.2, 0.55),
    async () => (await tab.place()).x < 102,
  );
  await tab.complete('blink', () => tab.touch('#blink'));
  await tab.walkTo(86, 48);
  await tab.complete('pack', () => tab.touch('#pack'));
  await tab.touch('#guide-toggle');
  await tab.page.locator('#step-enemy').waitFor({ state: 'visible' });
  await tab.touch('#guide-toggle');
  assert.equal(await tab.page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);
}

test('two tabs play against each other', async (t) => {
  const { address, server } = await launch(t, '--no-minions');
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const blue = await Tab.open(browser, address, DESK);
  const red = await Tab.open(browser, address, PHONE);
  const both = (check) => Promise.all([blue, red].map(check));

  assert.deepEqual(await both((tab) => tab.text('#team')), ['Blue team', 'Red team']);
  await both((tab) => until(async () => (await tab.text('#enemies')) === '0 of 1' && (await tab.countColours()) > 100));
  await Promise.all([playAtDesk(blue), playOnPhone(red)]);

  const seeEachOther = async () => (await both((tab) => tab.text('#enemies'))).every((text) => text === '1 of 1');
  await blue.repeat(() => Promise.all([blue.head(72, 51), red.head(86, 48)]), seeEachOther);
  const isHidden = async () => (await red.text('#enemies')) === '0 of 1' && blue.has('#step-brush.done');
  await blue.repeat(() => blue.head(72, 45), isHidden);

  await red.touch('#restart');
  await both((tab) => until(() => tab.wasTold('A new daemon has the match')));
  const isHurt = () => blue.page.evaluate(() => document.querySelector('#health').value < 1);
  await red.repeat(
    () => both((tab) => tab.head(73, 45)),
    async () => (await isHurt()) && seeEachOther(),
  );

  server.kill();
  await both((tab) => until(() => tab.has('#curtain:not([hidden])')));
  assert.deepEqual([blue.errors, red.errors], [[], []]);
});
