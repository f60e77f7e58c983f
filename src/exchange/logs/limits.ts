import { InputError } from '../../domain/errors.js';
import { MIB } from '../../input/regular-file.js';
import { MAX_RECORD_BYTES } from '../../workspace/stored-file.js';

/** A log may be of any size, since only one of its runs is in memory at a time. */
export const MAX_RUN_SIZE = MAX_RECORD_BYTES;
export const MAX_RUN_MESSAGES = 1_000_000;
export const MAX_TARGETS = 1000;
export const MAX_ZIP_MEMBERS = 1_000_000;

/** How much may be unpacked from an archive. Transcripts repeat themselves, so honest ratios reach the hundreds. */
export const maxUnpackedSize = (archiveSize: number): number => 64 * MIB + 2000 * archiveSize;

export function checkRunSize(size: number): void {
  if (size > MAX_RUN_SIZE) throw new InputError(`a run is larger than the limit of ${MAX_RUN_SIZE / MIB} MiB`);
}

export function checkMessageCount(count: number): void {
  if (count > MAX_RUN_MESSAGES)
    throw new InputError(`a run has more than the limit of ${MAX_RUN_MESSAGES.toLocaleString('en')} messages`);
}
