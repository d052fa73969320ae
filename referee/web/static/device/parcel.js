// The pictures and sound that wait for the laptop, and their form on the way. `referee/phone/parcel.py` reads it.

export const KIND = { sound: 0, change: 1, h264: 2, vp8: 3 };

const HOLD_MS = 1200; // what a stutter has held up is still worth judging. Anything older would make calls late
const HEAD_BYTES = 12, PART_BYTES = 17;
const MOST_PARTS = 200, MOST_BYTES = 1_500_000;

/** What is held up for too long is dropped all together, so that the referee sees one plain gap, and no flicker. */
export class Outbox {
  #parts = [];
  #wake = (_value) => {};
  run = 0;

  constructor(onOverflow) {
    this.onOverflow = onOverflow;
    this.restart();
  }

  restart() {
    this.#parts = [];
    [this.run] = crypto.getRandomValues(new Uint32Array(1));
  }

  /** `taken` is by `performance.now`. */
  put(kind, number, taken, bytes) {
    const parts = this.#parts;
    if (parts.length && (taken - parts[0].taken > HOLD_MS || parts.length >= MOST_PARTS || size(parts) > MOST_BYTES)) {
      this.#parts = [];
      this.onOverflow();
    }
    this.#parts.push({ kind, number, taken, bytes });
    if (kind !== KIND.sound) this.#wake(); // sound goes along with the next picture
  }

  /** Waits at most this long for a picture. */
  async filled(ms) {
    if (this.#parts.some(({ kind }) => kind !== KIND.sound)) return;
    let timer;
    await new Promise((resolve) => (timer = setTimeout((this.#wake = resolve), ms)));
    clearTimeout(timer);
  }

  /** Everything stays in the outbox until it is `delivered`. */
  pack() {
    const parts = new Set(this.#parts);
    const body = new Uint8Array(HEAD_BYTES + size(this.#parts)), view = new DataView(body.buffer);
    view.setUint32(0, this.run, true);
    view.setFloat64(4, performance.now(), true);
    let at = HEAD_BYTES;
    for (const { kind, number, taken, bytes } of parts) {
      view.setUint8(at, kind);
      view.setUint32(at + 1, number, true);
      view.setFloat64(at + 5, taken, true);
      view.setUint32(at + 13, bytes.length, true);
      body.set(bytes, at + PART_BYTES);
      at += PART_BYTES + bytes.length;
    }
    return { body, delivered: () => (this.#parts = this.#parts.filter((part) => !parts.has(part))) };
  }
}

const size = (parts) => parts.reduce((sum, { bytes }) => sum + PART_BYTES + bytes.length, 0);
