// Compresses the camera's pictures with the phone's own encoder, each with the time at which it was taken.

import { KIND } from "./parcel.js";

// Every iPhone has the first in hardware. Every Chrome has the second.
/** @type {[number, { codec: string, avc?: AvcEncoderConfig }][]} */
const CODECS = [[KIND.h264, { codec: "avc1.42E020", avc: { format: "annexb" } }], [KIND.vp8, { codec: "vp8" }]];
const MOST_SIDE_PX = 1280;
const BITS_PER_PIXEL_S = 5.5; // 5 Mbit/s at 720p
const LEAST_SHARE = 0.25, BACK_OFF = 0.6, CALM_MS = 10_000;
const MOST_WAITING = 4; // an encoder that cannot keep up must skip pictures, and not make every call late
const SPAN_MS = 30 * 60_000; // an encoder is opened afresh this often, since some count microseconds in 32 bits
const UNITS = [1, 1000, 0.001], SAME_US = 2000; // in which an encoder may give a stamp back, and how exactly
const MOST_INSIDE = 16;

/** What the encoder is told of a time. It only helps to know a picture again: the time itself never leaves us. */
export const stamp = (taken) => Math.round(1000 * (taken % SPAN_MS));

export async function canFilm() {
  if (!(window.VideoEncoder && navigator.mediaDevices && "requestVideoFrameCallback" in HTMLVideoElement.prototype)) return false;
  const answers = await Promise.allSettled(CODECS.map(([, codec]) => VideoEncoder.isConfigSupported({ ...codec, width: 1280, height: 720 })));
  return answers.some((answer) => answer.status === "fulfilled" && answer.value.supported);
}

export class Encoding {
  #outbox;
  #encoder = null;
  #shape = null;
  #inside = []; // when each picture in the encoder was taken
  #codec = 0;
  #number = 0;
  #share = 1; // of the bit rate, which a weak network lowers
  #changedAt = 0;
  wantsKey = true;

  constructor(outbox) {
    this.#outbox = outbox;
  }

  /** Whether no codec works on this phone. */
  get failed() {
    return this.#codec >= CODECS.length;
  }

  /** The network has not kept up. */
  backOff() {
    this.wantsKey = true;
    this.#setShare(Math.max(LEAST_SHARE, this.#share * BACK_OFF));
  }

  close() {
    if (this.#encoder && this.#encoder.state !== "closed") this.#encoder.close();
    [this.#encoder, this.#inside] = [null, []];
  }

  encode(frame, taken, fps) {
    if (this.#share < 1 && performance.now() - this.#changedAt > CALM_MS) this.#setShare(Math.min(1, this.#share / BACK_OFF));
    const { width, height } = frame.visibleRect;
    // An encoder takes frames of one size, turned one way.
    const shape = [width, height, frame.rotation, this.#share, Math.floor(taken / SPAN_MS)].join();
    if (this.failed) return;
    if (this.#encoder?.state !== "configured" || shape !== this.#shape) this.#open(width, height, fps);
    this.#shape = shape;
    if (this.#encoder.encodeQueueSize >= MOST_WAITING) return;
    this.#inside = [...this.#inside.slice(-MOST_INSIDE), taken];
    this.#encoder.encode(frame, { keyFrame: this.wantsKey });
    this.wantsKey = false;
  }

  /** Pictures come out in order, but some may be skipped. If the stamp names none, it is the oldest. */
  #takenAt({ timestamp }) {
    const index = this.#inside.findIndex((taken) => UNITS.some((unit) => Math.abs(timestamp * unit - stamp(taken)) < SAME_US));
    return this.#inside.splice(0, Math.max(index, 0) + 1).pop() ?? performance.now();
  }

  #setShare(share) {
    [this.#share, this.#changedAt] = [share, performance.now()];
  }

  #open(fullWidth, fullHeight, framerate) {
    this.close();
    const [kind, codec] = CODECS[this.#codec], scale = Math.min(1, MOST_SIDE_PX / Math.max(fullWidth, fullHeight));
    const [width, height] = [fullWidth, fullHeight].map((side) => 2 * Math.round((side * scale) / 2));
    let worked = false;
    this.#encoder = new VideoEncoder({
      output: (chunk) => {
        const bytes = new Uint8Array(chunk.byteLength);
        chunk.copyTo(bytes);
        worked = true;
        this.#outbox.put(chunk.type === "key" ? kind : KIND.change, this.#number++, this.#takenAt(chunk), bytes);
      },
      // One that has worked was only taken away, as happens in the background, and is opened again.
      error: () => void (worked || document.hidden || this.#codec++),
    });
    // Older Safaris give nothing in this mode unless they are told both rates.
    this.#encoder.configure({ ...codec, width, height, framerate, bitrate: Math.round(width * height * BITS_PER_PIXEL_S * this.#share), latencyMode: "realtime" });
    this.wantsKey = true;
  }
}
