import { onBinary } from '../../jest.config.js';

/** Runs the tests that write their own models, and keeps each model that they load. */
export default {
  ...onBinary('relaxed'),
  rootDir: '../..',
  testTimeout: 120_000,
  testMatch: ['<rootDir>/tests/{onnx,tflite,passes,quantized}/*.test.js'],
  // This one loads models that ONNX publishes.
  testPathIgnorePatterns: ['backend.test.js'],
  moduleNameMapper: { '^lanewise$': '<rootDir>/fuzz/seeds/recorder.js' },
};
