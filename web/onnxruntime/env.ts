type Flags = Record<string, unknown>;

/** ONNX Runtime's global settings. They only tune or locate its binaries, so none is read. */
export interface Env extends Flags {
  logLevel?: 'verbose' | 'info' | 'warning' | 'error' | 'fatal';
  /** `common` is the release whose API this is. */
  readonly versions: { readonly common: string };
  readonly wasm: Flags;
  readonly webgl: Flags;
  readonly webgpu: Flags;
}

export const env: Env = {
  logLevel: 'warning',
  // Given a `web` version, transformers.js downloads that release's binary.
  versions: { common: '1.30.0' },
  wasm: {},
  webgl: {},
  webgpu: {},
};
