import { packIdOf } from './manifest.js';
import type { PackFile } from './pack-file.js';

export interface PackSummary {
  /** As reports name it. */
  pack: string;
  digest: string;
  canary: string;
  protocol: string;
  solutions: boolean;
  ranges: string[];
  images: string[];
}

export function summaryOf({ manifest, digest }: PackFile): PackSummary {
  const { canary, protocol, solutions, ranges } = manifest;
  const images = manifest.images.map(({ image }) => image.digest);
  return { pack: packIdOf(manifest, digest), digest, canary, protocol, solutions, ranges, images };
}
