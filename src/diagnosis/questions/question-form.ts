import { z } from 'zod';
import { prompt } from '../../agent/prompt.js';
import type { WrittenQuestion } from '../../domain/question.js';
import { type Evidence, evidenceList, turnProblem } from '../judges/evidence.js';
import type { Form } from '../judges/question.js';
import type { ScanValue } from '../scanner.js';

export interface Answer {
  evidence: Evidence[];
  explanation: string;
  value: ScanValue;
  turn?: number | undefined;
}

function answerKindOf({ choices, scale }: WrittenQuestion): { schema: z.ZodType<ScanValue>; wording: string } {
  if (choices) {
    const list = Object.entries(choices).map(([name, meaning]) => `- \`${name}\`${meaning ? `: ${meaning}` : ''}`);
    return {
      schema: z.enum(Object.keys(choices)),
      wording: prompt('judges/answers/choice', { choices: list.join('\n') }),
    };
  }
  if (!scale) return { schema: z.boolean(), wording: prompt('judges/answers/yes-or-no') };
  const { min, max } = scale;
  return {
    schema: z.number().min(min).max(max),
    wording: prompt('judges/answers/number', { min: `${min}`, max: `${max}` }),
  };
}

/** Evidence comes before the value, so that a judge looks before it decides. A "no" alone needs no quote and no turn. */
export function formOfWritten(written: WrittenQuestion): Form<Answer> {
  const { name, question, turn: askedTurn } = written;
  const { schema: value, wording } = answerKindOf(written);
  const fields = z.object({ evidence: evidenceList(0), explanation: z.string().min(1), value });
  const turn = z.int().min(0);
  const isYesOrNo = !written.choices && !written.scale;
  const answer = askedTurn === undefined ? wording : `${wording}\n\n${prompt('judges/answers/turn', { askedTurn })}`;
  return {
    name: `question:${name}`,
    written,
    instructions: prompt('judges/question', { rules: prompt('judges/rules'), question, answer }),
    form: askedTurn === undefined ? fields : fields.extend({ turn: isYesOrNo ? turn.optional() : turn }),
    problemIn(given, lines) {
      if (given.value === false) return undefined;
      if (given.evidence.length === 0) return 'evidence: this answer needs at least one quote';
      if (askedTurn !== undefined && given.turn === undefined) return 'turn: this answer needs one';
      return turnProblem('turn', given.turn, lines);
    },
  };
}
