// The public API. docs/reference/typescript-api.md explains it, and test/surface/library.txt lists it.
export type * from './api/choices.js';
export type * from './api/experiments.js';
export type * from './api/hops.js';
export type * from './api/open-run.js';
export { createWorkspace, openWorkspace } from './api/open-workspace.js';
export type * from './api/options.js';
export type * from './api/packs.js';
export type * from './api/results.js';
export type * from './api/studies.js';
export type * from './api/workspace.js';
export {
  InfrastructureError,
  InputError,
  OpenRunError,
  StoppedError,
  UnsupportedMachineError,
} from './domain/errors.js';
export type * from './domain/extensions.js';
export type * from './domain/hop-fit.js';
export type * from './domain/scan-score.js';
