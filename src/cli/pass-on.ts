import { CappedOutput } from '../domain/capped-output.js';
import type { CommandRunner, Output } from '../domain/process.js';
import { attach } from './attach.js';
import type { GlobalOptions } from './options.js';
import { print } from './output.js';

const MAX_JSON_OUTPUT_BYTES = 1 << 20;

/** Runs a user's command on a host, passes on its output as it is or as one JSON object, and returns its status. */
export async function passOn(host: CommandRunner, command: string[], options: GlobalOptions): Promise<number> {
  if (!options.json) return attach(host, command);
  const stdout = new CappedOutput(MAX_JSON_OUTPUT_BYTES);
  const stderr = new CappedOutput(MAX_JSON_OUTPUT_BYTES);
  const collect = ({ stream, bytes }: Output): void => (stream === 'stdout' ? stdout : stderr).add(bytes);
  const exitCode = await attach(host, command, { collect });
  const truncated = stdout.truncated || stderr.truncated;
  print(options, { exitCode, stdout: stdout.text(), stderr: stderr.text(), truncated }, () => []);
  return exitCode;
}
