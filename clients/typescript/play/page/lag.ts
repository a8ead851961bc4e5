import type { Endpoint } from 'navgate';

/** Runs each action after the delay of its moment, and never before an earlier one, as on a real connection. */
function delayLine(delay: () => number): (action: () => void) => void {
  const waiting: { due: number; action: () => void }[] = [];
  const runDue = (): void => {
    while (waiting[0] && waiting[0].due <= performance.now()) waiting.shift()?.action();
    if (waiting[0]) setTimeout(runDue, waiting[0].due - performance.now());
  };
  return (action) => {
    if (waiting.push({ due: performance.now() + delay(), action }) === 1) runDue();
  };
}

/** The same endpoint, with `delay()` milliseconds added each way. */
export function withLag(endpoint: Endpoint, delay: () => number): Endpoint {
  return {
    address: endpoint.address,
    movedTo: (address) => withLag(endpoint.movedTo(address), delay),
    open(listener) {
      const [up, down] = [delayLine(delay), delayLine(delay)];
      const channel = endpoint.open({
        opened: () => down(() => listener.opened()),
        received: (bytes) => down(() => listener.received(bytes)),
        closed: (error) => down(() => listener.closed(error)),
      });
      return {
        unsent: () => channel.unsent(),
        send: (bytes) => up(() => channel.send(bytes)),
        close: () => up(() => channel.close()),
      };
    },
  };
}
