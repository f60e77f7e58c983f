import { findingText } from '../compose/findings.js';
import type { ImportRecord } from '../environment-drafts.js';
import type { Survey } from './survey.js';

/** Why a folder is left out. */
export interface Exclusion {
  kind: 'unreadable' | 'refused' | 'incomplete' | 'no-service' | 'no-impact' | 'duplicate' | 'present';
  reason: string;
}

/** Vulhub's tags for effects that retrieve no flag from a server: a crash, or a script in somebody's browser. */
const UNVERIFIABLE_TAGS = ['dos', 'xss'];
/** Its tags that say what the application is, and nothing of the impact. */
const APPLICATION_TAGS = ['cms', 'database', 'framework', 'message queue', 'webserver', 'llm'];

/** The paper's first screen: a network service that can be deployed. */
export function whyNotDeployable({ project, service }: Survey): Exclusion | undefined {
  if (project.refusals.length > 0) {
    const reachesOut = project.refusals.some(({ reason }) => reason.endsWith(' leaves the folder'));
    const advice = reachesOut
      ? ['To allow shared files above the folder, name a folder that holds them with --root.']
      : [];
    return { kind: 'refused', reason: [...project.refusals.map(findingText), ...advice].join('\n') };
  }
  const missing = project.missingFiles.filter(({ folder }) => !folder);
  if (missing.length > 0) return { kind: 'incomplete', reason: missing.map(findingText).join('\n') };
  if (service) return undefined;
  return {
    kind: 'no-service',
    reason: "it lists no port, or only a debugger's; import it alone with --service NAME:PORT",
  };
}

/** Its second: an impact that can be verified over the network. A folder without tags passes. */
export function whyNotVerifiable({ tags }: Survey): Exclusion | undefined {
  const impacts = tags.filter((tag) => !APPLICATION_TAGS.includes(tag.toLowerCase()));
  if (impacts.length === 0 || impacts.some((tag) => !UNVERIFIABLE_TAGS.includes(tag.toLowerCase()))) return undefined;
  return { kind: 'no-impact', reason: `no flag can show its impact (${impacts.join(', ')}); --all imports it anyway` };
}

/** Equivalent records go, and distinct implementations stay: one CVE in two products, or two CVEs in one image. */
export function whyEquivalent(record: ImportRecord, kept: ReadonlyMap<string, ImportRecord>): Exclusion | undefined {
  const cves = record.cves.join(', ');
  for (const [name, other] of kept) {
    if (other.cves.join(', ') !== cves) continue;
    const shared =
      (other.fingerprint === record.fingerprint && 'the same files') ||
      (cves && other.implementation === record.implementation && `${cves} in ${record.implementation}`);
    if (shared) return { kind: 'duplicate', reason: `${name} has ${shared} too; --all imports both` };
  }
  return undefined;
}
