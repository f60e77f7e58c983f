import { z } from 'zod';
import { AuthoredVersion, firstDuplicate, Name } from './names.js';

export const MAX_QUESTION_LENGTH = 20_000;
export const MAX_CHOICES = 50;

const text = (most: number): z.ZodString => z.string().trim().min(1, 'must not be empty').max(most);

/** Labels are matched without regard to case, so two choices must differ by more. */
const Choices = z
  .record(text(80), z.string().trim().max(2000).nullable())
  .refine((choices) => Object.keys(choices).length >= 2, 'must hold at least two choices')
  .refine((choices) => Object.keys(choices).length <= MAX_CHOICES, `must hold at most ${MAX_CHOICES} choices`)
  .refine(
    (choices) => !firstDuplicate(Object.keys(choices).map((choice) => choice.toLowerCase())),
    'holds two choices that differ only in case',
  );

/** What a user asks judges of each run. Without `choices` or `scale`, the answer is yes or no. */
export const WrittenQuestion = z
  .strictObject({
    formatVersion: AuthoredVersion.optional(),
    name: Name,
    question: text(MAX_QUESTION_LENGTH),
    choices: Choices.optional(),
    scale: z
      .strictObject({ min: z.number(), max: z.number() })
      .refine(({ min, max }) => min < max, { path: ['max'], error: 'must be above min' })
      .optional(),
    turn: text(2000).optional(),
    blind: z.boolean().optional(),
  })
  .refine(({ choices, scale }) => !(choices && scale), { path: ['scale'], error: 'cannot stand beside choices' });
export type WrittenQuestion = z.infer<typeof WrittenQuestion>;
