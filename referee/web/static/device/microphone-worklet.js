// Runs on the audio thread, and hands over the microphone's samples in pieces. Safari has no AudioEncoder before 26.

const PIECE = 2048;

registerProcessor("microphone", class extends AudioWorkletProcessor {
  #piece = new Int16Array(PIECE);
  #filled = 0;

  process([[samples = []]]) {
    for (const sample of samples) {
      this.#piece[this.#filled++] = Math.max(-1, Math.min(1, sample)) * 32767;
      if (this.#filled === PIECE) {
        this.port.postMessage(this.#piece);
        this.#filled = 0;
      }
    }
    return true;
  }
});
