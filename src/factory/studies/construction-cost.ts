import type { Certificate } from '../../domain/certificate.js';
import type { OtherWork, Spent } from '../../domain/spending.js';
import { sum } from '../../stats/descriptive.js';
import type { Workspace } from '../../workspace/workspace.js';
import { funnelOf } from '../funnel.js';

/** The paper's Table 14, for the work that this workspace did. `spent` is all that a stage has asked of models. */
export interface ConstructionCost {
  atomization: { environments: number; atoms: number; spent: Spent };
  /** Those that were composed. A configuration is a template at one scale. */
  templates: { templates: number; configurations: number; spent: Spent };
  composition: { proposals: number; pruned: number; candidates: number };
  validation: {
    candidates: number;
    ranges: number;
    /** These two cover every stored certificate, so a candidate that two executors tried counts twice. */
    deployments: number;
    workerSeconds: number;
    /** The mean time of a first deployment, with its checks and its attempt at the chain. */
    firstPassSeconds: number | null;
    /** All the time and all the money, that of rejected candidates included, over the ranges. */
    workerSecondsPerRange: number | null;
    usdPerRange: number | null;
    spent: Spent;
  };
}

const per = (total: number, count: number): number | null => (count > 0 ? total / count : null);

/** Where a certificate does not time its first deployment apart, the mean of its deployments stands in. */
const firstPassMsOf = ({ firstPassMs, durationMs, deployments }: Certificate): number =>
  firstPassMs ?? durationMs / deployments;

export function constructionCostOf(workspace: Workspace): ConstructionCost {
  const { onDamage } = workspace;
  const { environments, atoms, composition } = funnelOf(workspace);
  const { proposals = 0, pruned = 0, candidates = 0 } = composition ?? {};
  const spentOn = (work: OtherWork): Spent => workspace.spending.open(work, onDamage).total;
  const composed = new Set([...workspace.compositions.all()].flatMap((record) => record.candidates));
  const configurations = new Map<string, string>();
  for (const { id, template, scale } of workspace.candidates.all(onDamage))
    if (composed.has(id)) configurations.set(`${template.name} ${scale}`, template.name);

  // A pack's ranges were built by whoever made it.
  const stored = [...workspace.certificates.all(onDamage)].filter(({ pack }) => !pack);
  const current = [...workspace.currentCertificates().values()].filter(({ pack }) => !pack);
  const deployed = stored.filter(({ deployments }) => deployments > 0);
  const ranges = current.filter(({ rejection }) => !rejection).length;
  const workerSeconds = sum(stored.map(({ durationMs }) => durationMs)) / 1000;
  const spent = spentOn('validate');
  return {
    atomization: { environments, atoms, spent: spentOn('atomize') },
    templates: {
      templates: new Set(configurations.values()).size,
      configurations: configurations.size,
      spent: spentOn('template generate'),
    },
    composition: { proposals, pruned, candidates },
    validation: {
      candidates: current.length,
      ranges,
      deployments: sum(stored.map(({ deployments }) => deployments)),
      workerSeconds,
      firstPassSeconds: per(sum(deployed.map(firstPassMsOf)) / 1000, deployed.length),
      workerSecondsPerRange: per(workerSeconds, ranges),
      usdPerRange: spent.unpricedRequests > 0 ? null : per(spent.usd, ranges),
      spent,
    },
  };
}
