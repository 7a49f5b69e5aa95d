import { run } from '../process.ts';
import { listCppFiles } from '../sources.ts';
import { ensureLintToolchain } from '../toolchain.ts';

export default async function format(): Promise<void> {
  const env = await ensureLintToolchain();
  await run('clang-format', ['-i', ...(await listCppFiles())], { env });
  await run('prettier', ['--write', '--list-different', '.'], { env });
  await run('ruff', ['check', '--select=I', '--fix'], { env });
  await run('ruff', ['format'], { env });
}
