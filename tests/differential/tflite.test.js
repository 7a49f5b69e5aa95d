import { runLitertSteps } from '../support/litert.js';
import { testRandomGraphs } from './compare.js';

testRandomGraphs('tflite', (file, steps) =>
  runLitertSteps(file, steps, { referenceKernels: true }),
);
