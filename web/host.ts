interface NodeModules {
  'node:fs': typeof import('node:fs');
  'node:module': typeof import('node:module');
  'node:os': typeof import('node:os');
  'node:url': typeof import('node:url');
  'node:worker_threads': typeof import('node:worker_threads');
}

/** Emscripten's glue serves as a thread in a worker of this name. */
export const THREAD_NAME = 'em-pthread';

/** One of Node's modules, on hosts that have it. Asking this way leaves bundlers no import. */
export function nodeModule<Name extends keyof NodeModules>(
  name: Name,
): NodeModules[Name] | undefined {
  const host = globalThis as { process?: Partial<NodeJS.Process> };
  return host.process?.getBuiltinModule?.(name);
}
