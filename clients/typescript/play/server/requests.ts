import { NavgateError, Reason } from 'navgate';

export const millimetres = (metres: number): number => Math.round(metres * 1000);

/**
 * Play goes on when a request fails because the daemon is restarting, or the agent has died or been walled in.
 * `MALFORMED` is a mistake of this program's, and ends it.
 */
export function tolerate(error: unknown): void {
  if (!(error instanceof NavgateError) || error.reason === Reason.MALFORMED) throw error;
}

/** For a request that nothing waits for. */
export function attempt(request: Promise<unknown>, otherwise?: () => void): void {
  request.catch((error: unknown) => {
    tolerate(error);
    otherwise?.();
  });
}
