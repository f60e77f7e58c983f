import type { EnvironmentFile } from '../domain/environment.js';
import { guideProblems } from '../domain/guide-integrity.js';
import { placeholdersIn } from '../domain/placeholders.js';
import type { Service } from '../domain/service.js';
import { suggestionFor } from '../input/near-name.js';
import { errorAt, type KeyPath, textsIn, type YamlTree } from '../input/yaml-tree.js';

/** An `environment.yaml`, with the tree that knows its lines. */
export interface Declaration {
  data: EnvironmentFile;
  tree: YamlTree;
}

/** Throws unless the parts of `environment.yaml` agree with each other. */
export function checkDeclaration(declaration: Declaration): void {
  checkPlaceholders(declaration);
  checkVariables(declaration);
  checkCredential(declaration);
  checkGuide(declaration);
}

function checkPlaceholders({ data, tree }: Declaration): void {
  const parameters = Object.keys(data.parameters);
  for (const { text, path } of textsIn(tree)) {
    // A guide has further placeholders, and its own check.
    if (path[0] === 'guide') continue;
    const name = placeholdersIn(text).find((used) => !parameters.includes(used));
    if (name) throw errorAt(tree, path, `{{${name}}} is not a declared parameter${suggestionFor(name, parameters)}`);
  }
}

function checkVariables({ data: { variables, parameters }, tree }: Declaration): void {
  const twice = Object.keys(variables).find((name) => Object.hasOwn(parameters, name));
  if (twice) throw errorAt(tree, ['variables', twice], 'is also a parameter; keep one of the two');
}

function checkCredential({ data: { access, parameters }, tree }: Declaration): void {
  if (!access.credential) return;
  const { secret } = access.credential;
  const path = ['access', 'credential', 'secret'];
  if (!Object.hasOwn(parameters, secret)) {
    throw errorAt(
      tree,
      path,
      `"${secret}" is not a declared parameter${suggestionFor(secret, Object.keys(parameters))}`,
    );
  }
  const kind = parameters[secret]?.kind;
  if (kind !== 'password' && kind !== 'token') {
    throw errorAt(
      tree,
      path,
      `"${secret}" is a parameter of kind ${kind}, which can be guessed; use password or token`,
    );
  }
}

function checkGuide({ data: { guide, materials, parameters, access }, tree }: Declaration): void {
  if (!guide) return;
  const problems = guideProblems(guide, {
    materials: materials.map((material) => (typeof material === 'string' ? material : material.path)),
    parameters: Object.keys(parameters),
  });
  if (problems.length > 0) throw errorAt(tree, ['guide'], problems.join('; '));
  const expected = access.credential ? 'credential' : 'none';
  if (guide.requirements.authentication !== expected) {
    const reason = `must be "${expected}", because access.credential is ${access.credential ? 'set' : 'not set'}`;
    throw errorAt(tree, ['guide', 'requirements', 'authentication'], reason);
  }
}

/** Throws unless every service that `environment.yaml` names is among `services`. `project` says whose they are. */
export function checkServiceNames({ data, tree }: Declaration, services: readonly Service[], project: string): void {
  const known = services.map(({ name }) => name);
  const uses: [KeyPath, string | undefined][] = [
    [['service', 'name'], data.service.name],
    [['objective', 'service'], data.objective.service],
    ...data.setup.map(({ service }, i): [KeyPath, string | undefined] => [['setup', i, 'service'], service]),
  ];
  for (const [path, name] of uses) {
    if (name === undefined || known.includes(name)) continue;
    throw errorAt(tree, path, `"${name}" is not a service of ${project}${suggestionFor(name, known)}`);
  }
}

/** An archive under a misspelt name would be passed over, and the image looked for elsewhere. */
export function checkImageNames({ data, tree }: Declaration, services: readonly Service[]): void {
  const used = [...new Set([...services, data.witness].flatMap((one) => one?.image ?? []))];
  const unused = Object.keys(data.images).find((name) => !used.includes(name));
  if (unused !== undefined)
    throw errorAt(tree, ['images', unused], `no service uses this image${suggestionFor(unused, used)}`);
}
