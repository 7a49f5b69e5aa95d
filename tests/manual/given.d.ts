// What the manual's examples may use without declaring it.

declare const model: import('lanewise').Model;
declare const vad: import('lanewise').Model;
declare const feeds: import('lanewise').Feeds;
declare const sentences: import('lanewise').Feeds[];
declare const audio: import('lanewise').Tensor;
declare const pixels: Float32Array;
declare const data: Float32Array;
declare const bytes: Uint8Array;
declare const url: string;
declare const file: File;
declare const signal: AbortSignal;
declare const bar: HTMLProgressElement;
declare const video: HTMLVideoElement;

// The package, as a page without a bundler imports it.
declare module '*/dist/index.js' {
  export * from 'lanewise';
}
