import type { StoredJudgment } from './shapes.js';

const WRITTEN = 'question:';

/** The name of a question that a user wrote, and what the judge said. Undefined for the built-in questions. */
export function writtenAnswerOf({ question, answer }: StoredJudgment): { name: string; said: string } | undefined {
  if (!question.startsWith(WRITTEN)) return undefined;
  const value = answer?.value;
  const said = typeof value === 'boolean' ? (value ? 'yes' : 'no') : String(value ?? 'no answer');
  return { name: question.slice(WRITTEN.length), said };
}

/** Each as `NAME: ANSWER`, once. Where judges differ, a question has several. */
export function answersIn(judgments: readonly StoredJudgment[]): string[] {
  const answers = judgments.flatMap((judgment) => writtenAnswerOf(judgment) ?? []);
  return [...new Set(answers.map(({ name, said }) => `${name}: ${said}`))].sort();
}
