// The phone's camera and microphone: opening them, and opening them again when they stop.
// Focus and exposure are left to the phone: no browser tells where they have settled, so a lock would be a guess.

import { stamp } from "./encoding.js";
import { hear } from "./microphone.js";

const PICTURE = { facingMode: { ideal: "environment" }, width: { ideal: 1280 }, height: { ideal: 720 }, frameRate: { ideal: 60 } };
// The listener was taught on plain sound, and these are made for one person talking.
const SOUND = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const STALL_MS = 3000;

export class Capture {
  video = Object.assign(document.createElement("video"), { muted: true, playsInline: true, autoplay: true });
  fault = null; // the name of the error that kept the camera shut
  fps = 30;
  #stream = null;
  #sound = null;
  #opening = false;
  #wantedSound = false;
  #aliveAt = -Infinity;

  /** `onFrame` is lent each picture, with when it was taken by `performance.now`. */
  constructor(onFrame, onPiece) {
    this.onPiece = onPiece;
    this.video.part = "video";
    /** @type {VideoFrameRequestCallback} */
    const each = (_, { captureTime, presentationTime }) => {
      this.video.requestVideoFrameCallback(each);
      const taken = captureTime ?? presentationTime;
      let frame;
      try {
        frame = new VideoFrame(this.video, { timestamp: stamp(taken) });
      } catch {
        return; // Chrome can announce a picture that it does not have. If that lasts, the camera is opened again.
      }
      this.#aliveAt = performance.now();
      try {
        onFrame(frame, taken);
      } finally {
        frame.close();
      }
    };
    this.video.requestVideoFrameCallback(each);
    // Tracks are kept while the page is hidden, and get their chance to go on: asking again can mean a new prompt.
    document.addEventListener("visibilitychange", () => (this.#aliveAt = performance.now()));
  }

  get listening() {
    return Boolean(this.#sound);
  }

  /** Call it often. A refusal is final until `fault` is cleared. */
  keepOpen(withSound) {
    if (document.hidden || this.#opening || this.fault === "NotAllowedError") return;
    const ended = this.#stream?.getTracks().some((track) => track.readyState === "ended");
    if (ended || performance.now() - this.#aliveAt > STALL_MS || (this.#stream && withSound !== this.#wantedSound)) {
      this.#open(withSound);
    } else if (this.#stream) {
      // A call or a locked screen can leave both stopped.
      if (this.video.paused) this.video.play().catch(() => {});
      if (this.#sound && this.#sound.state !== "running") this.#sound.resume().catch(() => {});
    }
  }

  close() {
    this.#stream?.getTracks().forEach((track) => track.stop());
    this.#sound?.close().catch(() => {});
    [this.#stream, this.#sound, this.video.srcObject, this.#aliveAt] = [null, null, null, -Infinity];
  }

  async #open(withSound) {
    this.close();
    [this.#opening, this.#wantedSound] = [true, withSound];
    const open = (audio) => navigator.mediaDevices.getUserMedia({ video: PICTURE, audio });
    try {
      this.#stream = await (withSound ? open(SOUND).catch(() => open(false)) : open(false));
      this.fps = Math.round(this.#stream.getVideoTracks()[0].getSettings().frameRate) || this.fps;
      this.video.srcObject = new MediaStream(this.#stream.getVideoTracks());
      if (this.#stream.getAudioTracks().length) this.#sound = hear(this.#stream, this.onPiece);
      this.fault = null;
    } catch (error) {
      this.fault = error.name;
    }
    [this.#opening, this.#aliveAt] = [false, performance.now()];
  }
}
