import { type Vector, vector } from 'navgate';
import { type Colours, coordinatesOf, glow, GOLD, label, line, oval, type Pen, ring, TURN } from './paint.js';

const MAX_EFFECTS = 300;
const ALARM = '#ff5c5c';

interface Effect {
  readonly start: number;
  readonly seconds: number;
  /** @param share Of its time that has passed. */
  draw(pen: Pen, share: number): void;
}

export const clockTime = (): number => performance.now() / 1000;

/** Short-lived marks on the field. */
export class Effects {
  private running: Effect[] = [];

  draw(pen: Pen): void {
    const now = clockTime();
    this.running = this.running.filter(({ start, seconds }) => now < start + seconds);
    for (const effect of this.running) {
      const share = (now - effect.start) / effect.seconds;
      pen.save();
      pen.globalAlpha = Math.min(1, 2.5 * (1 - share));
      effect.draw(pen, share);
      pen.restore();
    }
  }

  click({ x, z }: Vector): void {
    this.add(0.45, (pen, share) => ring(pen, GOLD, 0.12, x, z, 1.1 - 0.8 * share, 0.7 - 0.5 * share));
  }

  /** Both ends are already raised to the height of the shot. */
  shot(from: Vector, to: () => Vector, { light, main }: Colours, size: number): void {
    this.add(0.3, (pen, share) => {
      const [tail, head] = [vector.lerp(from, to(), Math.max(0, share - 0.3)), vector.lerp(from, to(), share)];
      line(pen, `${main}aa`, size, coordinatesOf([tail, head]));
      glow(pen, main, head.x, head.z, size * 3.5, 'cc');
      oval(pen, light, head.x, head.z, size * 0.8);
    });
  }

  burst({ x, z }: Vector, { light, main }: Colours, size: number): void {
    this.add(0.55, (pen, share) => {
      const spread = size * Math.sqrt(share);
      glow(pen, main, x, z - 0.6, size);
      for (let spark = 0; spark < 9; spark++) {
        const angle = (spark * TURN) / 9;
        oval(pen, light, x + spread * Math.cos(angle), z - 0.6 + spread * 0.8 * Math.sin(angle), 0.16 * (1.1 - share));
      }
    });
  }

  streak(from: Vector, to: Vector, { light }: Colours): void {
    this.add(0.35, (pen, share) =>
      line(pen, `${light}66`, 1.1 * (1 - share), [from.x, from.z - 0.9, to.x, to.z - 0.9]),
    );
  }

  lastSeen({ x, z }: Vector, { light }: Colours): void {
    this.add(3, (pen) => {
      pen.setLineDash([0.3, 0.3]);
      ring(pen, light, 0.08, x, z, 1, 0.6);
      pen.setLineDash([]);
      label(pen, 'last seen', light, x, z - 1);
    });
  }

  caught(claimed: Vector, expected: Vector): void {
    this.add(1.6, (pen) => {
      const { x, z } = claimed;
      line(pen, ALARM, 0.12, coordinatesOf([claimed, expected]));
      oval(pen, ALARM, expected.x, expected.z, 0.22);
      glow(pen, ALARM, x, z, 1.8);
      for (const side of [-0.45, 0.45]) line(pen, '#fff', 0.2, [x - 0.45, z + side, x + 0.45, z - side]);
      label(pen, 'claimed', '#ffb3b3', x, z + 1.5);
    });
  }

  private add(seconds: number, draw: Effect['draw']): void {
    // Nothing is drawn in a hidden tab, so nothing would be dropped either.
    this.running = [...this.running.slice(-MAX_EFFECTS), { start: clockTime(), seconds, draw }];
  }
}
