import type { UnpackedImage } from './image.js';

type ProgramName =
  'skopeo' | 'umoci' | 'mmdebstrap' | 'apt-config' | 'ldd' | 'busybox' | 'bash' | 'curl' | 'ping' | 'socat';

/** The machine's programs. One that is needed and missing is an `UnsupportedMachineError`. */
export interface Programs {
  find(name: string): string | undefined;
  path(name: ProgramName): string;
  /** Runs it outside any range, and gives its output. `signal` kills it. */
  run(name: ProgramName, args: readonly string[], signal?: AbortSignal): Promise<Buffer>;
  /** Runs mmdebstrap, and gives the end of what it said. `signal` stops it, and it removes its files before this ends. */
  runInstaller(args: readonly string[], signal: AbortSignal): Promise<{ ok: boolean; log: string }>;
}

/** An isolation's way to turn the images in the cache's folder into what its hosts run on. */
export interface Unpacker {
  /** What it makes is kept under this name, in an image's `roots`. */
  name: string;
  unpack(image: UnpackedImage, imageFolder: string): Promise<void>;
  /** Deletes what it made, in one folder of the cache or in all. */
  discard(imageFolder: string, only?: string): Promise<void>;
}
