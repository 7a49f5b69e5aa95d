const shared = {
  roots: ['<rootDir>/tests'],
  testEnvironment: '<rootDir>/tests/environment.js',
  // Tests are native ES modules. The TypeScript that they import has its types stripped by Node.
  transform: {},
  extensionsToTreatAsEsm: ['.ts'],
};

/** The test files that choose their own binaries, and so run once. By the name of their project. */
const RUN_ONCE = {
  threads: 'threads/.*',
  instances: '(differential|memory)/.*',
  hosts: '(worker/browser|worker/lifetime|eager/package)',
  package: 'package/.*',
  tools: '(cli|demo|manual)/.*',
};

const pathsLike = (pattern) => `/tests/${pattern}\\.test\\.js$`;

/** Every other test runs once on each binary. The global `SIMD` names the one in use. */
export const onBinary = (simd) => ({
  ...shared,
  displayName: simd,
  globals: { SIMD: simd },
  testMatch: ['<rootDir>/tests/**/*.test.js'],
  testPathIgnorePatterns: [...Object.values(RUN_ONCE), 'large/.*'].map(pathsLike),
  moduleNameMapper: { '^lanewise(/onnxruntime)?$': '<rootDir>/dist$1/index.js' },
  setupFilesAfterEnv: ['<rootDir>/tests/setup.js'],
});

export default {
  // Only a guard against hangs: whole models and their references take a while on a busy machine.
  testTimeout: 120_000,
  // The default leaves one core idle, which on a small machine is half of them.
  maxWorkers: '100%',
  // Node never frees a test file's modules, and a large heap makes every collection slow.
  workerIdleMemoryLimit: '300MB',
  projects: [
    onBinary('relaxed'),
    onBinary('fixed'),
    ...Object.entries(RUN_ONCE).map(([displayName, pattern]) => ({
      ...shared,
      displayName,
      testRegex: pathsLike(pattern),
    })),
  ],
};
