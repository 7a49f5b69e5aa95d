// The tests of operators, on the hostile binary. That has no worker, so other tests cannot use it.

import { onBinary } from '../../jest.config.js';

export default {
  ...onBinary('fixed'),
  displayName: 'hostile',
  rootDir: '../..',
  testMatch: ['<rootDir>/tests/{eager,onnx,passes,quantized,tflite}/*.test.js'],
  testPathIgnorePatterns: [],
  moduleNameMapper: { '^lanewise$': '<rootDir>/build/hostile/index.js' },
  testTimeout: 120_000,
  maxWorkers: '100%',
};
