// Installs the tarball in a user's project outside the checkout, and checks the jobs run there.
import { copyFile, cp, mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import * as esbuild from 'esbuild';

import { CATALOGUE } from '../../scripts/models/catalogue.ts';
import { ensureModel } from '../../scripts/models/files.ts';
import { packInto } from '../../scripts/pack.ts';
import { fromRoot } from '../../scripts/paths.ts';
import { run } from '../../scripts/process.ts';
import { runPeer } from '../models/reference.js';
import { mapValues } from '../support/arrays.js';
import { expectClose, WHOLE_MODEL } from '../support/close.js';

const MODELS = { onnx: 'bert-dynamo', tflite: 'face-detection' };

/** Keeps the tools from calling home. */
export const ENV = {
  ...process.env,
  DO_NOT_TRACK: '1',
  NEXT_TELEMETRY_DISABLED: '1',
  DENO_NO_UPDATE_CHECK: '1',
  NO_COLOR: '1',
  // Jest sets this, and bundlers would take it for their mode.
  NODE_ENV: undefined,
};

/**
 * Before a file's tests, installs the package in an empty folder, and then copies `consumer/` there.
 * `from` gives what npm is to install.
 */
export function useProject({ from = packInto, timeout } = {}) {
  const feeds = {};
  const expected = {};

  const project = {
    path: (...segments) => join(project.folder, ...segments),
    run: (program, ...args) =>
      run(program, args, { cwd: project.folder, env: ENV, output: 'capture' }),

    /** For `runJob` in the project. `models` is where the host finds the folder `public/`. */
    job(models, options = {}) {
      const sources = mapValues(MODELS, (name) => ({ source: models + name, feeds: feeds[name] }));
      return JSON.stringify({
        worker: true,
        ...sources,
        ...options,
        init: { threads: 2, ...options.init },
      });
    },

    /** Compares a job's outputs with the peers', and returns what it says of the runtime. */
    check(json, { worker = true } = {}) {
      const { session, local, inWorker, entriesShareOneCore, ...runtime } = JSON.parse(json);
      expectClose(session, expected[MODELS.onnx], WHOLE_MODEL);
      expectClose(local, expected[MODELS.tflite], WHOLE_MODEL);
      if (worker) expectClose(inWorker, expected[MODELS.tflite], WHOLE_MODEL);
      expect(entriesShareOneCore).toBe(true);
      return runtime;
    },

    /** Runs a program that reads `job.json` and writes `result.json`, and checks that. */
    async runJob([program, ...args], options) {
      await writeFile(project.path('job.json'), project.job('public/', options));
      await rm(project.path('result.json'), { force: true });
      await project.run(program, ...args);
      return project.check(await readFile(project.path('result.json'), 'utf8'));
    },
  };

  beforeAll(async () => {
    project.folder = await mkdtemp(join(tmpdir(), 'lanewise-consumer-'));
    const flags = ['--prefix=.', '--prefer-offline', '--no-audit', '--loglevel=error'];
    await project.run('npm', 'install', ...flags, await from(project.folder));
    await cp(fromRoot('tests/package/consumer'), project.folder, { recursive: true });
    await esbuild.build({
      entryPoints: [project.path('run-job.js')],
      outfile: project.path('run-job.cjs'),
      format: 'cjs',
    });
    await mkdir(project.path('public'));
    for (const name of Object.values(MODELS)) {
      const arrays = CATALOGUE[name].feeds();
      expected[name] = await runPeer(name, arrays);
      feeds[name] = mapValues(arrays, (feed) => ({ ...feed, data: Array.from(feed.data, Number) }));
      await copyFile(await ensureModel(name), project.path('public', name));
    }
  }, timeout);
  afterAll(() => rm(project.folder, { recursive: true, force: true }));
  return project;
}
