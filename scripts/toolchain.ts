import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';

import { ensureEnvironment, toolchainFolder } from './conda.ts';
import { fromRoot } from './paths.ts';
import { findProgram, pathFolders, ScriptError } from './process.ts';

const EMSCRIPTEN_VERSION = '4.0.9';

const BUILD_PINS = [
  'cmake=4.4.4',
  'ninja=1.13.2',
  'flatbuffers=25.12.19',
  'xxhash=0.8.3',
  'doctest=2.5.2',
  'nodejs=26.10.0',
];

// Apart from the rest, because conda's Emscripten pins an older one.
const BINARYEN_PINS = ['binaryen=121'];

// From 22 on, clang-tidy passes over system headers, which makes it five times as fast.
const LINT_PINS = ['clang-tools=22.1.0', 'ruff=0.16.9', 'mypy=2.3.0'];

export interface ToolchainEnv extends NodeJS.ProcessEnv {
  PATH: string;
  /** The conda prefix that holds the C++ libraries' headers, flatc and Node. */
  LANEWISE_TOOLCHAIN: string;
  EMSCRIPTEN_ROOT: string;
}

/** The folder of the user's own Emscripten, if the `emcc` on PATH has the pinned version. */
function findMatchingEmscripten(): string | undefined {
  // In a nested command our own emcc is on PATH, and must not pass for the user's.
  const foreignFolders = pathFolders().filter(
    (folder) => !folder.includes(basename(toolchainFolder)),
  );
  const emcc = findProgram(['emcc'], foreignFolders);
  if (emcc === undefined) return undefined;
  const folder = dirname(realpathSync(emcc));
  const versionFile = join(folder, 'emscripten-version.txt');
  const version = existsSync(versionFile) && /[\d.]+/.exec(readFileSync(versionFile, 'utf8'))?.[0];
  return version === EMSCRIPTEN_VERSION ? folder : undefined;
}

function emscriptenPin(): string {
  if (process.platform !== 'linux' || process.arch !== 'x64') {
    throw new ScriptError(
      `conda-forge has Emscripten ${EMSCRIPTEN_VERSION} for x86-64 Linux only. Install it with ` +
        `"emsdk install ${EMSCRIPTEN_VERSION}", activate it so that emcc is on PATH, and run this again.`,
    );
  }
  return `emscripten=${EMSCRIPTEN_VERSION}`;
}

/** Installs the build tools if need be, and returns the environment variables to run them with. */
export async function ensureToolchain(): Promise<ToolchainEnv> {
  const usersEmscripten = findMatchingEmscripten();
  const conda = usersEmscripten === undefined ? [emscriptenPin(), ...BUILD_PINS] : BUILD_PINS;
  const prefix = await ensureEnvironment('core', { conda });
  return {
    ...process.env,
    PATH: [join(prefix, 'bin'), fromRoot('node_modules/.bin'), ...pathFolders()].join(delimiter),
    LANEWISE_TOOLCHAIN: prefix,
    EMSCRIPTEN_ROOT: usersEmscripten ?? join(prefix, `lib/emscripten-${EMSCRIPTEN_VERSION}`),
    EM_BINARYEN_ROOT: await ensureEnvironment('binaryen', { conda: BINARYEN_PINS }),
  };
}

/** The same with the linters, which live apart so that a build does not wait for them. */
export async function ensureLintToolchain(): Promise<ToolchainEnv> {
  const env = await ensureToolchain();
  const prefix = await ensureEnvironment('lint', { conda: LINT_PINS });
  // The build's Python stays first, since Emscripten runs on it.
  const [buildTools, ...rest] = env.PATH.split(delimiter);
  return { ...env, PATH: [buildTools, join(prefix, 'bin'), ...rest].join(delimiter) };
}
