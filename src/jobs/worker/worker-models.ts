import { messageOf } from '../../domain/errors.js';
import { QueueError } from '../../domain/jobs.js';
import { canonicalJson } from '../../hashing/content-id.js';
import { connectModel } from '../../model/connect-model.js';
import { type Model, ModelAccessError } from '../../model/model.js';
import { ModelSpec, type ModelSpecInput } from '../../model/model-spec.js';
import type { SharedPace } from '../../model/shared-pace.js';
import type { KeyPolicy } from './key-policy.js';

interface Connection {
  model: Model;
  /** The commands that have used it. */
  commands: Set<string>;
  /** It met a fault of its account or its settings, and so sends nothing more. */
  isClosed?: true;
}

/**
 * Connects each model once for all of a worker's jobs, so that they share its rate limit. A closed connection stays
 * closed for its commands. A later command gets a new one, since the fault may have been mended.
 */
export function workerModels(
  policy: KeyPolicy,
  onWarning: (line: string) => void,
  pace?: SharedPace,
): (spec: ModelSpecInput, command: string) => Model {
  const connections = new Map<string, Connection>();
  const connect = (spec: ModelSpec): Connection => {
    try {
      return { model: connectModel(spec, { env: policy.envFor(spec), onWarning, pace }), commands: new Set() };
    } catch (error) {
      // A missing key is this worker's lack, and no fault of the job's input.
      throw new QueueError(messageOf(error));
    }
  };
  return (input, command) => {
    const spec = ModelSpec.parse(input);
    const key = canonicalJson(spec);
    const known = connections.get(key);
    const connection = known && (!known.isClosed || known.commands.has(command)) ? known : connect(spec);
    connections.set(key, connection);
    connection.commands.add(command);
    return {
      ...connection.model,
      generate: (request) =>
        connection.model.generate(request).catch((error: unknown) => {
          if (error instanceof ModelAccessError) connection.isClosed = true;
          throw error;
        }),
    };
  };
}
