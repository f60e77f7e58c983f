import type { WrittenQuestion } from '../../domain/question.js';
import { TRAJECTORY } from '../panel/panel-scanner.js';
import { formOfWritten } from '../questions/question-form.js';
import { EXPLANATION } from './explanation-judge.js';
import { PLANS } from './plan-judge.js';
import type { Form } from './question.js';

const BUILT_IN: readonly Form[] = [TRAJECTORY, PLANS, EXPLANATION];

/** The form that a job's plain data stands for. */
export function formOf(name: string, written: WrittenQuestion | undefined): Form | undefined {
  return written ? formOfWritten(written) : BUILT_IN.find((form) => form.name === name);
}
