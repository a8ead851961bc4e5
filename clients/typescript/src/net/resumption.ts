import { asNavgateError, closedByCaller, type NavgateError } from '../error.js';
import { clamp } from '../geometry/units.js';
import { localTime } from './server-clock.js';

const FIRST_PAUSE = 0.1;
const LONGEST_PAUSE = 2;
const SHARE_OF_ABSENCE = 0.25;

/** Rejects as soon as the signal is aborted. */
export function pause(seconds: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const finish = (): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', finish);
      if (signal.aborted) reject(closedByCaller());
      else resolve();
    };
    const timer = setTimeout(finish, signal.aborted ? 0 : seconds * 1000);
    signal.addEventListener('abort', finish);
  });
}

export interface RetryPlan {
  /** Whether another attempt could help. */
  readonly mayPass: (error: NavgateError) => boolean;
  /** Seconds. */
  readonly timeout: number;
  readonly signal: AbortSignal;
  readonly startsAtOnce: boolean;
}

/** Repeats an attempt, with growing pauses, until it works, fails for good or time runs out. */
export async function retry(attempt: () => Promise<unknown>, plan: RetryPlan): Promise<void> {
  const since = localTime();
  for (let waits = !plan.startsAtOnce; ; waits = true) {
    const longest = clamp(SHARE_OF_ABSENCE * (localTime() - since), FIRST_PAUSE, LONGEST_PAUSE);
    // Players who were dropped together should not all come back together.
    if (waits) await pause(longest * Math.random(), plan.signal);
    if (plan.signal.aborted) throw closedByCaller();
    try {
      await attempt();
      return;
    } catch (error) {
      if (!plan.mayPass(asNavgateError(error)) || localTime() - since >= plan.timeout) throw error;
    }
  }
}
