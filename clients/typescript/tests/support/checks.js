import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { vector } from 'navgate';

// A deadline for a loaded machine. Nothing should wait this long.
export const PATIENCE = 120;
export const PATIENT = { connectTimeout: PATIENCE, answerTimeout: PATIENCE, resumeTimeout: PATIENCE };

export const seconds = () => performance.now() / 1000;

export function near(actual, expected, tolerance = 0.01) {
  const gap = typeof expected === 'number' ? Math.abs(actual - expected) : vector.distance(actual, expected);
  assert.ok(gap <= tolerance, `${JSON.stringify(actual)} is not within ${tolerance} of ${JSON.stringify(expected)}`);
}

/** Updates the game clients, frame by frame, until the condition holds. */
export async function until(condition, ...clients) {
  const deadline = seconds() + PATIENCE;
  for (;;) {
    clients.forEach((client) => client.update());
    if (await condition()) return;
    assert.ok(seconds() < deadline, `never came true: ${condition}`);
    await sleep(10);
  }
}

/** The names of the events as they are raised, each with the text that `describe` makes of its arguments. */
export function record(emitter, names, describe = () => '') {
  const heard = [];
  for (const name of names) emitter.on(name, (...values) => heard.push(`${name} ${describe(...values) ?? ''}`.trim()));
  return heard;
}

/** Numbers from 0 up to 1, the same for the same seed. */
export function seeded(seed) {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    const again = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((again ^ (again >>> 15)) >>> 0) / 2 ** 32;
  };
}
