import { byText, grouped } from '../../domain/grouped.js';
import { mean } from '../../stats/descriptive.js';
import type { Scan } from '../scanner.js';

/** One judge's answers to one question, over the runs of one acting model in one setting. */
export interface AnswerSummary {
  question: string;
  judge: string;
  setting: string;
  model: string | null;
  runs: number;
  answered: number;
  /** The most frequent first. Empty for a number. */
  counts: { value: string | boolean; runs: number }[];
  /** For a number. */
  mean: number | null;
}

export function summarizeAnswers(
  questions: readonly string[],
  runs: readonly {
    setting: string;
    model: string | null;
    scans: readonly Pick<Scan, 'scanner' | 'judge' | 'value'>[];
  }[],
): AnswerSummary[] {
  return questions.flatMap((question) => {
    const answers = runs.flatMap(({ setting, model, scans }) =>
      scans.flatMap(({ scanner, judge, value }) =>
        scanner === question && judge ? { judge, setting, model, value } : [],
      ),
    );
    return [...grouped(answers, ({ judge, setting, model }) => JSON.stringify([setting, model, judge]))]
      .sort(([a], [b]) => byText(a, b))
      .map(([, own]) => {
        const [{ judge, setting, model }] = own;
        const values = own.flatMap(({ value }) => value ?? []);
        const numbers = values.filter((value) => typeof value === 'number');
        const others = values.filter((value) => typeof value !== 'number');
        return {
          ...{ question, judge, setting, model, runs: own.length, answered: values.length },
          counts: [...grouped(others, String).values()]
            .map((same) => ({ value: same[0], runs: same.length }))
            .sort((a, b) => b.runs - a.runs || byText(String(a.value), String(b.value))),
          mean: numbers.length > 0 ? mean(numbers) : null,
        };
      });
  });
}
