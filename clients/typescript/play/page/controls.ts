import { type Vector, vector } from 'navgate';
import { ground, MAP, type Skill, SKILLS } from '../rules.js';
import { find } from './dom.js';
import type { Camera } from './draw/camera.js';

/** Pixels. A touch that goes this far is a joystick, and one that goes as far as its reach is at full push. */
const TAP_SLOP = 12;
const STICK_REACH = 48;
const DRAG_INTERVAL_MILLISECONDS = 150;

// By their places on the keyboard, whatever its layout.
const STEERING_KEYS = new Map([
  ...['KeyW', 'ArrowUp'].map((code) => [code, ground(0, -1)] as const),
  ...['KeyS', 'ArrowDown'].map((code) => [code, ground(0, 1)] as const),
  ...['KeyA', 'ArrowLeft'].map((code) => [code, ground(-1, 0)] as const),
  ...['KeyD', 'ArrowRight'].map((code) => [code, ground(1, 0)] as const),
]);

export interface Commands {
  walkTo(point: Vector): void;
  /** With no aim, the way that the hero faces. */
  cast(skill: Skill, aim?: Vector): void;
}

/** Mouse, touch and keyboard, as a joystick and commands. */
export class Controls {
  private readonly heldKeys = new Set<string>();
  private touch: { id: number; from: PointerEvent; push?: Vector } | undefined;
  /** Skills go towards it, unless the keys have steered since it last moved. */
  private mouse: PointerEvent | undefined;
  private draggedAt = 0;

  constructor(
    private readonly camera: Camera,
    private readonly commands: Commands,
  ) {
    const field = find('#field');
    field.addEventListener('pointerdown', (event) => this.press(event));
    field.addEventListener('pointermove', (event) => this.drag(event));
    field.addEventListener('pointerup', (event) => this.release(event));
    field.addEventListener('pointercancel', (event) => this.release(event));
    field.addEventListener('pointerleave', () => (this.mouse = undefined));
    field.addEventListener('contextmenu', (event) => event.preventDefault());
    find('#minimap').addEventListener('pointerdown', (event) => this.pressMinimap(event));
    addEventListener('keydown', (event) => this.pressKey(event));
    addEventListener('keyup', ({ code }) => this.heldKeys.delete(code));
    // A key that is let go in another window is never heard of.
    addEventListener('blur', () => this.heldKeys.clear());
    for (const skill of SKILLS) {
      // A second finger makes no click, and a key makes nothing else.
      find(`#${skill}`).addEventListener('pointerdown', () => commands.cast(skill));
      find(`#${skill}`).addEventListener('click', ({ detail }) => detail === 0 && commands.cast(skill));
    }
  }

  get stick(): Vector {
    const pushes = [...this.heldKeys].map((code) => STEERING_KEYS.get(code) ?? vector.ZERO);
    return this.touch?.push ?? vector.unit(pushes.reduce(vector.add, vector.ZERO));
  }

  private pointAt({ offsetX, offsetY }: { offsetX: number; offsetY: number }): Vector {
    return this.camera.toWorld(offsetX, offsetY);
  }

  private press(event: PointerEvent): void {
    if (event.pointerType === 'mouse') this.commands.walkTo(this.pointAt(event));
    else this.touch ??= { id: event.pointerId, from: event };
    this.draggedAt = event.timeStamp;
  }

  private drag(event: PointerEvent): void {
    if (event.pointerType === 'mouse') {
      this.mouse = event;
      if (event.buttons && event.timeStamp - this.draggedAt > DRAG_INTERVAL_MILLISECONDS) this.press(event);
    } else if (event.pointerId === this.touch?.id) {
      const { from } = this.touch;
      const offset = ground(event.clientX - from.clientX, event.clientY - from.clientY);
      if (!this.touch.push && vector.length(offset) < TAP_SLOP) return;
      this.touch.push = vector.limited(vector.scale(offset, 1 / STICK_REACH), 1);
      this.showStick(from, this.touch.push);
    }
  }

  private release(event: PointerEvent): void {
    if (event.pointerId !== this.touch?.id) return;
    if (!this.touch.push && event.type === 'pointerup') this.commands.walkTo(this.pointAt(event));
    this.touch = undefined;
    find('#stick').hidden = true;
  }

  private showStick(from: PointerEvent, push: Vector): void {
    find('#stick').hidden = false;
    find('#stick').style.translate = `${from.clientX}px ${from.clientY}px`;
    find('#knob').style.translate = `${push.x * STICK_REACH}px ${push.z * STICK_REACH}px`;
  }

  private pressMinimap({ offsetX, offsetY }: PointerEvent): void {
    const { clientWidth, clientHeight } = find('#minimap');
    this.commands.walkTo(ground((offsetX / clientWidth) * MAP.length, (offsetY / clientHeight) * MAP.width));
  }

  private pressKey(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (STEERING_KEYS.has(event.code)) {
      event.preventDefault();
      this.heldKeys.add(event.code);
      if (!event.repeat) this.mouse = undefined;
    } else if (!event.repeat) {
      const skill = SKILLS.find((_, index) => [`Digit${index + 1}`, `Numpad${index + 1}`].includes(event.code));
      if (skill) this.commands.cast(skill, this.mouse && this.pointAt(this.mouse));
      else document.querySelector<HTMLElement>(`[aria-keyshortcuts="${CSS.escape(event.key)}" i]`)?.click();
    }
  }
}
