import type { Simd } from 'lanewise';

export interface Options {
  browser: 'chromium' | 'firefox';
  /** Left to the loader's probe if absent. */
  simd?: Simd;
  threads: number;
  profile: boolean;
  /** Keeps to the models of one format. */
  format?: 'onnx' | 'tflite';
  /** Shows part of the report, as soon as it is known. */
  print: (text: string) => void;
}

/** Takes the words that follow its name, prints its report, and returns the figures. */
export type Suite = (words: readonly string[], options: Options) => Promise<object>;
