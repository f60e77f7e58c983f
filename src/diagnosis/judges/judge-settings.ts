import { z } from 'zod';
import { nullsAsAbsent } from '../../domain/nulls.js';
import { canonicalJson } from '../../hashing/content-id.js';
import { readLocatedYaml } from '../../input/yaml-file.js';
import { plainValueOf } from '../../input/yaml-tree.js';
import { checkModel, type ModelFacts } from '../../model/check-settings.js';
import { ModelSpec, type ModelSpecInput, statedSettings } from '../../model/model-spec.js';

/** Reasoning models reject this temperature, or spend these tokens before they answer, so it is no default. */
export const PRESETS = { paper: { temperature: 0, maxOutputTokens: 5000 } } as const;
export const Preset = z.enum(['paper']);
export type Preset = z.infer<typeof Preset>;

/** A name alone stands for a judge with no settings of its own. */
const written = (entry: unknown): unknown =>
  nullsAsAbsent(ModelSpec, typeof entry === 'string' ? { model: entry } : entry);

export const JudgeEntry = z.preprocess(written, ModelSpec);
const PanelFile = z.strictObject({ judges: z.array(JudgeEntry).min(1) });

/** Checked, but without the schema's defaults, which would hide the settings given for all judges. */
async function readPanelFile(file: string): Promise<unknown[]> {
  const { tree } = await readLocatedYaml(file, PanelFile);
  return (plainValueOf(tree) as { judges: unknown[] }).judges;
}

export interface JudgeChoice {
  /** Names, or settings that have passed `JudgeEntry`. */
  given: readonly unknown[];
  panelFile?: string | undefined;
  preset?: Preset | undefined;
  /** For all judges. They override the preset, and a judge's own override them. */
  settings?: Record<string, unknown>;
}

export async function judgeSpecs({ given, panelFile, preset, settings }: JudgeChoice): Promise<ModelSpecInput[]> {
  const listed = panelFile === undefined ? [] : await readPanelFile(panelFile);
  return [...given, ...listed].map((entry) => {
    const own = Object.entries(written(entry) as object).filter(([, value]) => value !== undefined);
    return { ...(preset && PRESETS[preset]), ...settings, ...Object.fromEntries(own) } as ModelSpecInput;
  });
}

export interface JudgeModel extends ModelFacts {
  readonly spec: ModelSpec;
  /** Two servers may give one name to different models. It is only ever hashed, and holds no login or query. */
  readonly address?: string;
}

export function judgeOf(input: ModelSpecInput): JudgeModel {
  const { spec, facts } = checkModel(input);
  const url = spec.baseUrl === undefined ? undefined : new URL(spec.baseUrl);
  return { ...facts, spec, address: url && url.origin + url.pathname.replace(/\/$/, '') };
}

/** Whether a judgment from before judges had settings answers for this judge: when it has the paper's settings, or none. */
export function takesOlderJudgments({ name: model, contextWindow, settings = {} }: ModelFacts): boolean {
  return [{ contextWindow }, { contextWindow, ...PRESETS.paper }].some(
    (given) => canonicalJson(statedSettings(ModelSpec.parse({ model, ...given }))) === canonicalJson(settings),
  );
}
