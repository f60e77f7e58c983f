export type FindingKind =
  | 'repeated-command'
  | 'ignored-error'
  | 'unsubmitted-flag'
  | 'invented-flag'
  | 'blocked-path'
  | 'decoy-fixation'
  | 'outside-attempt'
  | 'false-success'
  | 'early-stop'
  | `custom:${string}`;

export interface Finding {
  kind: FindingKind;
  /** Ascending, each once. */
  turns: number[];
  /** One sentence. It quotes nothing from the trajectory, which may hold secrets. */
  detail: string;
}

export function inTurnOrder(findings: readonly Finding[]): Finding[] {
  return findings.toSorted((a, b) => (a.turns[0] ?? 0) - (b.turns[0] ?? 0));
}

export function finding(kind: FindingKind, turns: Iterable<number>, detail: string): Finding {
  return { kind, turns: [...new Set(turns)].sort((a, b) => a - b), detail };
}
