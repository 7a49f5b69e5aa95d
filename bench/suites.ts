import { runBatchingSuite } from './batching/suite.ts';
import { runEagerSuite } from './eager/suite.ts';
import type { Options, Suite } from './harness/suite.ts';
import { runMemorySuite } from './memory/suite.ts';
import { runModelSuite } from './models/suite.ts';
import { runScaleSuite } from './scale/suite.ts';
import { runStartUpSuite } from './start-up/suite.ts';
import { runTransformersSuite } from './transformers/suite.ts';
import { runWorkerSuite } from './worker/suite.ts';

export type Flag = Exclude<keyof Options, 'print'>;

export interface SuiteEntry {
  about: string;
  /** What may follow its name. */
  words?: 'MODEL' | 'PART_OF_A_NAME';
  flags: readonly Flag[];
  /** What it needs from CMake beside the package. */
  targets?: readonly string[];
  run: Suite;
}

export const SUITES = {
  models: {
    about: 'A run, against onnxruntime-web or LiteRT.js. This is the default suite',
    words: 'MODEL',
    flags: ['browser', 'simd', 'threads', 'format', 'profile'],
    targets: ['bench-limit'],
    run: runModelSuite,
  },
  'start-up': {
    about: 'From import to first result in a new page',
    words: 'MODEL',
    flags: ['browser', 'simd', 'threads', 'format'],
    run: runStartUpSuite,
  },
  memory: {
    about: 'Peak wasm memory',
    words: 'MODEL',
    flags: ['simd', 'format'],
    run: runMemorySuite,
  },
  transformers: {
    about: 'Greedy decoding through transformers.js',
    words: 'PART_OF_A_NAME',
    flags: ['browser', 'simd', 'threads'],
    run: runTransformersSuite,
  },
  eager: {
    about: 'Eager operators against TensorFlow.js, and deduplication of constants',
    words: 'PART_OF_A_NAME',
    flags: ['browser', 'simd'],
    targets: ['bench-deduplicate'],
    run: runEagerSuite,
  },
  batching: {
    about: 'Many short requests, served in each possible way',
    flags: ['browser', 'simd'],
    run: runBatchingSuite,
  },
  worker: {
    about: 'What a worker costs a page, and what it spares it',
    flags: [],
    run: runWorkerSuite,
  },
  scale: {
    about: 'Load time and memory from 1,000 to 100,000 nodes, and a model of 1.5 GB',
    flags: ['format'],
    run: runScaleSuite,
  },
} satisfies Record<string, SuiteEntry>;

export type SuiteName = keyof typeof SUITES;
