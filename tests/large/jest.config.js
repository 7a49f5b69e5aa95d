import { onBinary } from '../../jest.config.js';

export default {
  ...onBinary('relaxed'),
  rootDir: '../..',
  testMatch: ['<rootDir>/tests/large/*.test.js'],
  testPathIgnorePatterns: [],
  testTimeout: 900_000,
  // Each test holds a model of hundreds of megabytes several times over.
  maxWorkers: 1,
};
