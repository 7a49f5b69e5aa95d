import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import { fromRoot } from './paths.ts';
import type { ToolchainEnv } from './toolchain.ts';

/** The libraries compiled into `dist/` ask that their notices travel with it. */
export async function writeThirdPartyLicences(env: ToolchainEnv): Promise<void> {
  const sources = {
    Emscripten: join(env.EMSCRIPTEN_ROOT, 'LICENSE'),
    musl: join(env.EMSCRIPTEN_ROOT, 'system/lib/libc/musl/COPYRIGHT'),
    'libc++, libc++abi, libunwind and compiler-rt': join(
      env.EMSCRIPTEN_ROOT,
      'system/lib/libcxx/LICENSE.TXT',
    ),
    FlatBuffers: join(env.LANEWISE_TOOLCHAIN, 'include/flatbuffers/flatbuffers.h'),
    xxHash: join(env.LANEWISE_TOOLCHAIN, 'include/xxhash.h'),
    protozero: fromRoot('node_modules/protozero/LICENSE.md'),
    'protozero, from Folly': fromRoot('node_modules/protozero/LICENSE.from_folly'),
  };
  const sections = Object.entries(sources).map(async ([library, path]) => {
    const text = await readFile(path, 'utf8');
    // A header holds its notice in its first comment.
    const notice = path.endsWith('.h') ? text.slice(0, text.indexOf('*/') + 2) : text;
    return `===== ${library} =====\n\n${notice.trim()}\n`;
  });
  const text = (await Promise.all(sections)).join('\n');
  await writeFile(fromRoot('dist/THIRD_PARTY_LICENSES.txt'), text);
}
