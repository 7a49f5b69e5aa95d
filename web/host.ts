// What Node, Bun and Deno have and browsers lack.

interface NodeModules {
  'node:fs': typeof import('node:fs');
  'node:module': typeof import('node:module');
  'node:os': typeof import('node:os');
  'node:worker_threads': typeof import('node:worker_threads');
}

/** Emscripten's glue serves as a thread in a worker of this name. */
export const THREAD_NAME = 'em-pthread';

/** The process, on hosts that have Node's modules. Asking it for one leaves bundlers no import. */
function nodeHost(): NodeJS.Process | undefined {
  const { process } = globalThis as { process?: Partial<NodeJS.Process> };
  return process?.getBuiltinModule && (process as NodeJS.Process);
}

export function nodeModule<Name extends keyof NodeModules>(
  name: Name,
): NodeModules[Name] | undefined {
  return nodeHost()?.getBuiltinModule(name);
}

/** @internal The process, if `location` is a file on a host that has them. */
export function fileHost(location: string): NodeJS.Process | undefined {
  return /^(https?|data|blob):/i.test(location) ? undefined : nodeHost();
}
