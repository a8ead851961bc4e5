import { malformed } from '../error.js';

export const MAX_FRAME_BYTES = 64 << 20;
const MAX_COUNT_BYTES = 5;

/** Splits a stream into frames: a varint byte count, then one message. */
export class FrameReader {
  private countBytes = 0;
  private count = 0;
  /** The frame that is being filled, once its count is known. */
  private frame: Uint8Array | undefined;
  private filled = 0;

  /** The frames that these bytes complete. Throws a NavgateError at one that is too long. */
  *read(bytes: Uint8Array): Generator<Uint8Array> {
    for (let at = 0; at < bytes.length;) {
      if (this.frame) {
        const piece = bytes.subarray(at, at + this.frame.length - this.filled);
        this.frame.set(piece, this.filled);
        this.filled += piece.length;
        at += piece.length;
      } else {
        this.readCount(bytes[at++] ?? 0);
      }
      const frame = this.frame;
      if (frame?.length === this.filled) {
        this.frame = undefined;
        this.filled = this.count = this.countBytes = 0;
        yield frame;
      }
    }
  }

  private readCount(byte: number): void {
    this.count += (byte & 0x7f) * 2 ** (7 * this.countBytes++);
    if (this.count > MAX_FRAME_BYTES || this.countBytes > MAX_COUNT_BYTES) {
      throw malformed(`a frame longer than ${MAX_FRAME_BYTES} bytes`);
    }
    if (byte < 0x80) this.frame = new Uint8Array(this.count);
  }
}
