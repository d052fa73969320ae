// The microphone's sound, in pieces that are timed on the same clock as the pictures.

const LOST_MS = 300; // a piece this much later than the count of samples says follows lost sound
const DRIFT = 1e-3;

/** Calls `onPiece(rate, taken, bytes)` until the context that it returns is closed. */
export function hear(stream, onPiece) {
  const context = new AudioContext();
  let next = -Infinity;
  context.audioWorklet.addModule("/static/device/microphone-worklet.js").then(() => {
    const worklet = new AudioWorkletNode(context, "microphone", { channelCount: 1, channelCountMode: "explicit" });
    worklet.port.onmessage = ({ data }) => {
      // A piece can come late but never early, so counting samples from the promptest one gives steady times.
      const length = (1000 * data.length) / context.sampleRate;
      let taken = performance.now() - length;
      if (taken - next < LOST_MS) taken = Math.min(taken, next + length * DRIFT);
      next = taken + length;
      onPiece(context.sampleRate, taken, new Uint8Array(data.buffer));
    };
    // The worklet gives out silence, but runs only if it leads somewhere.
    context.createMediaStreamSource(stream).connect(worklet).connect(context.destination);
  }).catch(() => {}); // the laptop says that it gets no sound
  return context;
}
