// Records matches and makes their pages, in a scratch folder.
import {execFileSync} from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

export const BUILD = process.env.BUILD ?? "build";
const YARD_SCENES = ["markup", "voyage"];
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "navgate-page-"));
process.on("exit", () => fs.rmSync(scratch, {recursive: true}));
const replays = new Map();

export function scratchFile(name, text) {
  fs.writeFileSync(path.join(scratch, name), text);
  return path.join(scratch, name);
}

// A scene of record_scene.c or record_fixture.c, or "kept" for the journal in the fixtures.
export function journalOf(scene, siegeSeconds = 0) {
  if (scene === "kept") return "tests/fixtures/journal/match.journal";
  const file = path.join(scratch, `${scene}.journal`);
  if (fs.existsSync(file)) return file;
  if (YARD_SCENES.includes(scene)) {
    execFileSync(`${BUILD}/tests/journal/record_fixture`, [scene, file]);
  } else {
    execFileSync(`${BUILD}/tests/page/record_scene`, [scene, file, String(siegeSeconds)]);
  }
  return file;
}

// The page's file, and the report that --json gives.
export function replayOf(scene, options = []) {
  const key = String([scene, options]);
  if (!replays.has(key)) {
    const file = path.join(scratch, `${scene}-${replays.size}.html`);
    const isOnYard = scene === "kept" || YARD_SCENES.includes(scene);
    const map = isOnYard ? ["--map", "tests/fixtures/journal/yard.json"] : [];
    const report = execFileSync(`${BUILD}/bin/navgate`,
      ["replay", journalOf(scene), "--json", "-o", file, ...map, ...options], {maxBuffer: 1 << 26});
    replays.set(key, {file, report: JSON.parse(report)});
  }
  return replays.get(key);
}
