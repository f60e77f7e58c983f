import type { Scale } from './options.js';

export interface CreatePackOptions {
  /** A path that does not exist yet. */
  out: string;
  /** What reports call it. The default is the file's name. */
  name?: string;
  /** Ids, or their starts. The default is every range. */
  ranges?: readonly string[];
  scales?: readonly Scale[];
  /** Also includes witnesses, guides and materials. */
  solutions?: boolean;
  signal?: AbortSignal;
}

export interface Pack {
  /** Its name, with the start of its digest. Reports give this. */
  pack: string;
  /** Of its manifest, which stands for every byte of the file. */
  digest: string;
  canary: string;
  protocol: string;
  solutions: boolean;
  /** Their ids. */
  ranges: string[];
  /** Their digests. */
  images: string[];
}

export interface AddPackResult extends Pack {
  added: string[];
  alreadyHere: string[];
  /** Ranges on which this workspace has another ruling, which stands. */
  keptOwn: string[];
  /** What was checked on this machine. */
  repeated: string[];
  /** The certificates' checks, which are taken on trust. */
  taken: string[];
  warnings: string[];
}

/** Each method does what the subcommand of `rangefactory pack` with that name does. */
export interface Packs {
  create(options: CreatePackOptions): Promise<Pack & { bytes: number }>;
  /** Rejects with an `InputError` that names the first fault in the file, and then adds nothing. */
  add(options: { file: string; signal?: AbortSignal }): Promise<AddPackResult>;
}
