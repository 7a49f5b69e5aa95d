import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default defineConfig(
  globalIgnores([
    '.cache',
    '.toolchain',
    'build',
    'dist',
    'web/generated',
    'tests/manual/given.d.ts',
  ]),
  js.configs.recommended,
  {
    files: ['**/*.ts', 'scripts/**/*.js'],
    extends: [typescript.configs.strictTypeChecked, typescript.configs.stylisticTypeChecked],
    languageOptions: {
      parserOptions: {
        project: ['tsconfig.web.json', 'tsconfig.json'],
        tsconfigRootDir: import.meta.dirname,
      },
    },
    rules: {
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
  { files: ['**/*.{js,cjs}'], languageOptions: { globals: globals.node } },
  {
    files: ['tests/**/*.{js,cjs}'],
    languageOptions: { globals: { ...globals.jest, SIMD: 'readonly' } },
  },
  {
    files: ['tests/package/{apps,consumer}/**/*.js', 'tests/worker/page.js'],
    languageOptions: { globals: globals.browser },
  },
);
