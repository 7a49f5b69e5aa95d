const shared = {
  roots: ['<rootDir>/tests'],
  // Tests are native ES modules. The TypeScript that they import has its types stripped by Node.
  transform: {},
  extensionsToTreatAsEsm: ['.ts'],
};

/** Every test of the public API runs once on each binary. The global `SIMD` names the one in use. */
export const onBinary = (simd) => ({
  ...shared,
  displayName: simd,
  globals: { SIMD: simd },
  testMatch: ['<rootDir>/tests/**/*.test.js'],
  testPathIgnorePatterns: [
    '<rootDir>/tests/(package|large|threads|cli|demo|manual|differential|memory)/',
  ],
  moduleNameMapper: { '^lanewise(/onnxruntime)?$': '<rootDir>/dist$1/index.js' },
  setupFilesAfterEnv: ['<rootDir>/tests/setup.js'],
});

export default {
  // Only a guard against hangs: whole models and their references take a while on a busy machine.
  testTimeout: 120_000,
  // The default leaves one core idle, which on a small machine is half of them.
  maxWorkers: '100%',
  projects: [
    onBinary('relaxed'),
    onBinary('fixed'),
    {
      ...onBinary('relaxed'),
      displayName: 'threads',
      testMatch: ['<rootDir>/tests/threads/**/*.test.js'],
      testPathIgnorePatterns: [],
      setupFilesAfterEnv: [],
    },
    {
      ...shared,
      displayName: 'instances',
      testMatch: ['<rootDir>/tests/{differential,memory}/**/*.test.js'],
    },
    { ...shared, displayName: 'package', testMatch: ['<rootDir>/tests/package/**/*.test.js'] },
    {
      ...shared,
      displayName: 'tools',
      testMatch: ['<rootDir>/tests/{cli,demo,manual}/**/*.test.js'],
    },
  ],
};
