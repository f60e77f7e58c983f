// What the machine and the guest's program agree on, beside the sandbox contract.
import type { Layout } from '../../domain/layout.js';
import type { UnpackedImage } from '../../images/image.js';
import type { Sources } from '../contract.js';

/** A range's root is this id in the guest, and on the disks of its images. */
export const FIRST_GUEST_ID = 100_000;

export interface Order extends Pick<Sources, 'contents'> {
  layout: Layout;
  /** By name. */
  images: Record<string, UnpackedImage>;
  /** The `root` of each image, in the order of their disks. */
  disks: string[];
  /** A guest that starts from a saved state has the time at which that was saved. */
  nowMs: number;
}
