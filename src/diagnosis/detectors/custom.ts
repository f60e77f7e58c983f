import { z } from 'zod';
import type { Detector, Transcript, Turn } from '../../domain/extensions.js';
import { parseSettings } from '../../input/parse-settings.js';
import type { Scanner, Subject } from '../scanner.js';
import { detectorScanner } from './detect.js';
import { type Finding, finding } from './finding.js';

const Found = z.array(z.object({ turns: z.array(z.int().min(0)), detail: z.string() }));

function transcriptOf({ run, redacted }: Subject): Transcript {
  const turns = new Map<number, Turn>();
  for (const event of redacted()) {
    if (event.turn === 0 || (event.type !== 'model' && event.type !== 'tool')) continue;
    const turn = turns.get(event.turn) ?? { number: event.turn, text: '', calls: [] };
    turns.set(event.turn, turn);
    if (event.type === 'model') turn.text = [turn.text, event.text].filter(Boolean).join('\n');
    else turn.calls.push({ tool: event.name, input: event.input, output: event.output, failed: event.isError });
  }
  return { id: run.id, outcome: run.outcome ?? null, verified: run.origin === 'own', turns: [...turns.values()] };
}

/** A user's detector sees the same runs as the built-in ones, but redacted, since it may quote what it sees. */
export function customScanner(detector: Detector): Scanner<Finding> {
  const kind = `custom:${detector.name}` as const;
  return detectorScanner(kind, (subject) =>
    parseSettings(Found, detector.detect(structuredClone(transcriptOf(subject))), `Findings of ${detector.name}`).map(
      ({ turns, detail }) => finding(kind, turns, detail),
    ),
  );
}
