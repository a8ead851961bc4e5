import { clamp } from '../geometry/units.js';

const WINDOW = 16;
const SLEW = 0.1;
const LARGEST_SLEWED_ERROR = 1;

/** Monotonic seconds. */
export const localTime = (): number => performance.now() / 1000;

/**
 * The server's clock, estimated from the quickest of the recent pings, since a delayed one says little.
 * It runs up to a tenth fast or slow to take in a new estimate, so that agents do not jerk.
 */
export class ServerClock {
  private readonly samples: { roundTrip: number; offset: number }[] = [];
  private quickest = { roundTrip: 0, offset: 0 };
  private offset = 0;
  private local = 0;

  /** Server time at the last update, in the wire's milliseconds. */
  get milliseconds(): number {
    return this.seconds * 1000;
  }

  /** The quickest recent round trip, in seconds. */
  get roundTrip(): number {
    return this.quickest.roundTrip;
  }

  /** The round trip of the latest ping, in seconds: the one to show to a player. */
  get latestRoundTrip(): number {
    return this.samples.at(-1)?.roundTrip ?? 0;
  }

  /** @internal */
  get seconds(): number {
    return this.local + this.offset;
  }

  /** @internal */
  addSample(sent: number, serverMilliseconds: bigint, received: number): void {
    if (sent > received) return;
    this.samples.push({
      roundTrip: received - sent,
      offset: Number(serverMilliseconds) / 1000 - (sent + received) / 2,
    });
    if (this.samples.length > WINDOW) this.samples.shift();
    this.quickest = this.samples.reduce((best, sample) => (sample.roundTrip < best.roundTrip ? sample : best));
    if (this.samples.length === 1 || Math.abs(this.quickest.offset - this.offset) > LARGEST_SLEWED_ERROR) {
      this.offset = this.quickest.offset;
    }
  }

  /** @internal */
  advance(local: number): void {
    const most = SLEW * Math.max(0, local - this.local);
    this.offset += clamp(this.quickest.offset - this.offset, -most, most);
    this.local = local;
  }
}
