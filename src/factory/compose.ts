import { type Composition, compose } from '../composer/compose.js';
import type { Atom } from '../domain/atom.js';
import type { Strategy } from '../domain/candidate.js';
import { InputError } from '../domain/errors.js';
import { FORMAT_VERSION } from '../domain/names.js';
import type { Scale, Scenario, Template } from '../domain/template.js';
import { readTemplates } from '../environments/sources.js';
import { contentId } from '../hashing/content-id.js';
import type { Workspace } from '../workspace/workspace.js';

export interface ComposeOptions {
  limit: number;
  scales: readonly Scale[];
  seed: number;
  strategy: Strategy;
  /** With no template named, those of this scenario are used. */
  scenario: Scenario;
  templates: readonly string[];
  /** With none named, the whole library is used. */
  environments: readonly string[];
  /** False leaves the incompatibility records unread. */
  memory?: boolean;
}

export function atomNamed(library: readonly Atom[], name: string): Atom {
  const atom = library.find(({ id, environment }) => environment.name === name || id === name);
  if (!atom) throw new InputError(`"${name}" has no atom. Run "rangefactory atomize ${name}" first.`);
  return atom;
}

export async function compositionInputs(
  options: Pick<ComposeOptions, 'scenario' | 'templates' | 'environments'>,
  workspace: Workspace,
): Promise<{ templates: Template[]; atoms: Atom[] }> {
  const { scenario, environments } = options;
  const templates = (await readTemplates(workspace, options.templates)).filter(
    (one) => options.templates.length > 0 || one.scenario === scenario,
  );
  if (templates.length === 0)
    throw new InputError(`there is no template of the scenario "${scenario}" in ${workspace.templateFolder}`);
  const library = workspace.library();
  if (library.length === 0) throw new InputError('there are no atoms yet. Run "rangefactory atomize" first.');
  const atoms = environments.length > 0 ? [...new Set(environments.map((name) => atomNamed(library, name)))] : library;
  return { templates, atoms };
}

/** Composes the workspace's atoms and templates, and stores the candidates. */
export async function composeCandidates(options: ComposeOptions, workspace: Workspace): Promise<Composition> {
  const { limit, scales, seed, strategy, memory = true } = options;
  const { templates, atoms } = await compositionInputs(options, workspace);
  const incompatibilities = memory ? [...workspace.incompatibilities.all()] : [];
  const composition = compose({ templates, atoms, limit, scales, seed, strategy, incompatibilities });
  const { proposals, pruned, compatible, compatibleIsLowerBound, candidates } = composition;
  await workspace.candidates.putMissing(candidates);
  await workspace.compositions.put({
    formatVersion: FORMAT_VERSION,
    id: contentId('composition', {
      templates,
      atoms: atoms.map(({ id }) => id),
      limit,
      scales,
      seed,
      strategy,
      incompatibilities,
    }),
    strategy,
    seed,
    search: contentId('search', {
      templates: templates.map((template) => contentId('template', template)).sort(),
      atoms: atoms.map(({ id }) => id).sort(),
      strategy,
      // A record about other templates or atoms prunes nothing, and makes no new search.
      pruned,
    }),
    proposals,
    pruned,
    compatible: String(compatible),
    ...(compatibleIsLowerBound && { compatibleIsLowerBound }),
    candidates: candidates.map(({ id }) => id),
    createdAt: new Date().toISOString(),
  });
  return composition;
}
