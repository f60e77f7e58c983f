import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { InputError, orUndefined } from '../domain/errors.js';
import { Name } from '../domain/names.js';
import { addSpent, NOTHING_SPENT, type Spent } from '../domain/spending.js';
import { Scale, type TemplateInput } from '../domain/template.js';
import { addTemplate } from '../environments/sources.js';
import { layeredTemplate } from '../factory/templates/layered-template.js';
import { readTextFile } from '../input/text-file.js';
import { charged } from '../model/spending-cap.js';
import { RoleRequest, roleOf } from './build.js';
import { paceOf } from './parts.js';
import type { Session } from './session.js';

const count = z.int().positive();
const Request = RoleRequest.omit({ spendingCapUsd: true }).extend({
  ...{ name: Name.optional(), description: z.string().optional() },
  ...{ depth: count, branching: count, scale: Scale, seed: z.int().min(0) },
});

async function generate(session: Session, request: z.infer<typeof Request>): Promise<TemplateInput> {
  const { name, description, model, signal = new AbortController().signal } = request;
  if ((description === undefined) !== (model === undefined))
    throw new InputError('--description and --model go together');
  const role = roleOf(request);
  if (!role || description === undefined) return layeredTemplate(request);
  const { connectModel } = await import('../model/connect-model.js');
  const connected = connectModel(role.model, {
    env: session.surroundings.env,
    onWarning: session.note,
    onAnswer: session.answered,
    pace: paceOf(session),
  });
  const { templateFromDescription } = await import('../factory/roles/generator.js');
  const text = await readTextFile(description);
  if (text.trim() === '') throw new InputError('is empty', { file: description });
  await using book = session.workspace.spending.open('template generate', ({ message }) => session.note(message));
  const play = { id: randomUUID(), job: 'template', model: role.model.model, group: '', spent: NOTHING_SPENT };
  const charge = (spent: Spent): void => {
    play.spent = addSpent(play.spent, spent);
    orUndefined(() => book.record({ play: { ...play, at: new Date().toISOString() } }));
  };
  const asked = { ...role, model: charged(connected, { charge, expectRoom() {} }), signal };
  return { ...(await templateFromDescription(text, asked)), ...(name && { name }) };
}

/** From parameters, or by a model from the file `description`. */
export async function generateTemplate(
  session: Session,
  given: unknown,
): Promise<{ name: string; slots: number; file: string }> {
  const { workspace } = session;
  const template = await generate(session, session.check(Request, given, 'generateTemplate'));
  return { name: template.name, slots: template.slots.length, file: await addTemplate(workspace, template) };
}
