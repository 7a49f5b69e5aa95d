import { init } from 'lanewise';

// One thread, on plain memory. tests/threads covers the other binaries.
await init({ simd: SIMD, sharedMemory: false });
