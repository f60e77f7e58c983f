export interface SourcePosition {
  file: string;
  line?: number;
}

/** The user's input or usage is at fault. The command line prints the message alone and exits with 2. */
export class InputError extends Error {
  override readonly name = 'InputError';
  readonly position: SourcePosition | undefined;

  constructor(reason: string, position?: SourcePosition) {
    super(position ? `${position.file}${position.line ? `:${position.line}` : ''}: ${reason}` : reason);
    this.position = position;
  }
}

/** The machine or a deployment failed. It is never an agent's fault, and never counts in a score. */
export class InfrastructureError extends Error {
  override readonly name: string = 'InfrastructureError';
}

/** This machine cannot seal a range, so trying again is pointless. */
export class UnsupportedMachineError extends Error {
  override readonly name = 'UnsupportedMachineError';
}

/** Another command paused or cancelled the experiment. */
export class StoppedError extends Error {
  override readonly name = 'StoppedError';
}

/** A call of an open run was not carried out. After any `code` but `over`, the run goes on. */
export class OpenRunError extends Error {
  override readonly name = 'OpenRunError';
  readonly code: 'over' | 'not-found' | 'permission-denied' | 'is-a-folder' | 'too-large' | 'timed-out' | 'failed';

  constructor(code: OpenRunError['code'], message: string) {
    super(message);
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For a value that validated input guarantees. Its absence is a bug in this program. */
export function present<T>(value: T | null | undefined, what: string): T {
  if (value === undefined || value === null) throw new Error(`Internal error: ${what} is missing`);
  return value;
}

/** For a look whose failure only means that the thing is not there. */
export function orUndefined<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

/** For an action whose failure only means no. */
export const succeeds = (action: () => unknown): boolean => orUndefined(() => [action()]) !== undefined;
