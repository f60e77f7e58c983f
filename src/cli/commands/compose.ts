import { compose, explain as explainIn, summaryOf } from '../../app/compose.js';
import type { Session } from '../../app/session.js';
import { printableLines } from '../../text/printable.js';
import { advice } from '../advice.js';
import { candidatesText, prunedText } from '../factory-text.js';
import type { GlobalOptions } from '../options.js';
import { print } from '../output.js';

type Choice = Record<'limit' | 'scale' | 'template' | 'env' | 'seed' | 'strategy' | 'scenario' | 'memory', unknown>;

export async function run(session: Session, options: GlobalOptions & Choice): Promise<void> {
  const { limit, scale: scales, template: templates, env: environments, seed, strategy, scenario, memory } = options;
  const composition = await compose(session, {
    limit,
    scales,
    templates,
    environments,
    seed,
    strategy,
    scenario,
    memory,
  });
  const { proposals, pruned, compatible, compatibleIsLowerBound, candidates } = composition;
  const counts = { proposals, pruned, compatible: String(compatible), compatibleIsLowerBound };
  print(options, { ...counts, candidates: candidates.map(summaryOf) }, () => [
    candidates.length > 0 && candidatesText(candidates),
    prunedText(composition),
    compatible > 0n
      ? advice(options, 'Next: rangefactory validate')
      : advice(
          options,
          'To see why an atom does not fit: rangefactory explain ENV --template T --slot S [--after EARLIER_SLOT=ENV]',
        ),
  ]);
}

export async function explain(
  session: Session,
  options: GlobalOptions & { template: string; slot: string; after?: string[] },
  environment: string,
): Promise<void> {
  const explanation = await explainIn(session, { ...options, environment });
  print(options, explanation, () => [
    printableLines(
      explanation.fits ? explanation.sentence : explanation.misfits.map(({ sentence }) => sentence).join('\n'),
    ),
  ]);
}
