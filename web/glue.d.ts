// The build writes this module. `CreateCore` in core.ts is its real type.
declare module '*/generated/core.cjs' {
  const createCore: unknown;
  export default createCore;
}
