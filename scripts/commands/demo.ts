import { build } from '../build.ts';
import { serveSite, writeDemoSite } from '../demo-site.ts';
import { fromRoot } from '../paths.ts';
import { announce, ScriptError } from '../process.ts';

/** Builds the demo's site and serves it. With `--build` it only builds. */
export default async function demo(args: string[]): Promise<void> {
  if (args.some((flag) => flag !== '--build')) throw new ScriptError('The only flag is --build.');
  const folder = fromRoot('build/demo');
  await build();
  await writeDemoSite(folder);
  announce(`The site is in ${folder}, for any static host`);
  if (args.length > 0) return;
  const { origin } = await serveSite(folder);
  console.log(`The demo is at ${origin}/. Ctrl+C stops it.`);
}
