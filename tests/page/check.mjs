// Runs the checks of the replay page in Chromium; with an argument, those with that in their name.
// Each gets a reader at a desktop and one at a phone. record_scene.c describes the matches.
import assert from "node:assert/strict";
import {launchBrowser} from "../support/browser.mjs";
import addresses from "./checks/addresses.mjs";
import agents from "./checks/agents.mjs";
import controls from "./checks/controls.mjs";
import floors from "./checks/floors.mjs";
import incidents from "./checks/incidents.mjs";
import longMatch from "./checks/long_match.mjs";
import recordings from "./checks/recordings.mjs";
import {DESKTOP, PHONE, Reader} from "./reader.mjs";

const checks =
  {...recordings, ...floors, ...agents, ...incidents, ...addresses, ...controls, ...longMatch};
const browser = await launchBrowser();
try {
  const desktop = await Reader.create(browser, DESKTOP);
  const phone = await Reader.create(browser, PHONE);
  for (const [name, check] of Object.entries(checks)) {
    if (!name.includes(process.argv[2] ?? "")) continue;
    try {
      await check(desktop, phone);
      assert.deepEqual([...desktop.faults.splice(0), ...phone.faults.splice(0)], []);
      console.log(`ok    ${name}`);
    } catch (error) {
      console.log(`FAIL  ${name}\n${error.stack}`);
      process.exitCode = 1;
    }
  }
} finally {
  await browser.close();
}
