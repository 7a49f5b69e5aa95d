import { runOnnxRuntimeSteps } from '../support/onnx-references.js';
import { testRandomGraphs } from './compare.js';

testRandomGraphs('onnx', runOnnxRuntimeSteps);
