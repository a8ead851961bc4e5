/** Time limits, in seconds. */
export interface ConnectionSettings {
  /** For connecting, the handshakes and the server's greeting together. */
  readonly connectTimeout: number;
  /** For the answer to a request. A game connection this long silent counts as dropped. */
  readonly answerTimeout: number;
  /** How long to keep trying to resume after a drop. 0: a drop is final. */
  readonly resumeTimeout: number;
}

/** How a game client predicts and smooths. Metres, seconds and degrees. */
export interface GameSettings extends ConnectionSettings {
  readonly pingInterval: number;
  /** Walking the game's own route, the position is claimed this often. */
  readonly claimDistance: number;
  /** A joystick must turn this far to count as changed. */
  readonly steerAngle: number;
  /** Or its push must change by this share of full speed. */
  readonly steerSpeedChange: number;
  /** The least time between two changes. Stopping and sharply speeding up never wait. */
  readonly steerInterval: number;
  /** How much walking one joystick request announces. It is renewed half way. */
  readonly steerHorizon: number;
  /** The speed that catching up may add, as a multiple of the agent's own. */
  readonly catchUpBoost: number;
  /** Even a small error is spread over this long. */
  readonly blendTime: number;
  /** An agent shown this far or more from where it belongs, on the level or in height, is snapped there. */
  readonly snapDistance: number;
  /** An agent that catching up takes farther than this off the mesh is snapped. */
  readonly offMeshDistance: number;
  /** Beyond this, an agent's `isHitFair` is false. */
  readonly fairHitDistance: number;
  /** A gliding part is shown this much later than its news usually comes, to ride out jitter. */
  readonly glideDelay: number;
}

const CONNECTION_DEFAULTS: ConnectionSettings = { connectTimeout: 10, answerTimeout: 10, resumeTimeout: 30 };

const GAME_DEFAULTS: GameSettings = {
  ...CONNECTION_DEFAULTS,
  pingInterval: 1,
  claimDistance: 1,
  steerAngle: 3,
  steerSpeedChange: 0.1,
  steerInterval: 0.05,
  steerHorizon: 2,
  catchUpBoost: 1.25,
  blendTime: 0.15,
  snapDistance: 5,
  offMeshDistance: 0.1,
  fairHitDistance: 3,
  glideDelay: 0.05,
};

const MAY_BE_ZERO = ['resumeTimeout', 'steerInterval', 'glideDelay'];
const MOST = 86400;

function filledIn<Settings extends object>(defaults: Settings, given: Partial<Settings>): Settings {
  const entries = Object.entries<unknown>(given).filter(([, value]) => value !== undefined);
  for (const [name, value] of entries) {
    const least = MAY_BE_ZERO.includes(name) ? 0 : 0.001;
    if (!(name in defaults)) throw new RangeError(`There is no setting ${name}.`);
    if (!(typeof value === 'number' && value >= least && value <= MOST)) {
      throw new RangeError(`Set ${name} between ${least} and ${MOST}.`);
    }
  }
  return { ...defaults, ...Object.fromEntries(entries) };
}

export function connectionSettings(given: Partial<ConnectionSettings>): ConnectionSettings {
  return filledIn(CONNECTION_DEFAULTS, given);
}

export function gameSettings(given: Partial<GameSettings>): GameSettings {
  const settings = filledIn(GAME_DEFAULTS, given);
  if (settings.answerTimeout < 2 * settings.pingInterval) {
    throw new RangeError('Set answerTimeout to at least twice pingInterval.');
  }
  return settings;
}
