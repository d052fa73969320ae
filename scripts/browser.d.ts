// What browsers have and TypeScript's own declarations lack, for the type check of the page.

declare class AudioWorkletProcessor {
  readonly port: MessagePort;
}
declare function registerProcessor(name: string, processor: typeof AudioWorkletProcessor): void;

// `document.activeElement` is declared as an Element, but only HTML and SVG elements can have the focus.
interface Element {
  blur(): void;
}
