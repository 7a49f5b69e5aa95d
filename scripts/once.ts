const started = new Map<string, Promise<string>>();

/** Makes the file or folder at `path`. Callers that ask for the same one share the work. */
export function makeOnce(path: string, make: () => Promise<string>): Promise<string> {
  const work = started.get(path) ?? make();
  started.set(path, work);
  return work;
}
