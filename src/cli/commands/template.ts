import { listTemplates } from '../../app/inventory.js';
import type { Session } from '../../app/session.js';
import { counted } from '../../text/printable.js';
import { columns, terminalTable } from '../../text/table.js';
import { advice } from '../advice.js';
import type { GlobalOptions } from '../options.js';
import { print } from '../output.js';
import { type RoleOptions, roleGiven } from '../requests.js';

type Shape = Partial<Record<'name' | 'description' | 'depth' | 'branching' | 'scale' | 'seed', string | number>>;

export async function generate(session: Session, options: RoleOptions & Shape): Promise<void> {
  const { name, description, depth, branching, scale, seed } = options;
  const { generateTemplate } = await import('../../app/generate-template.js');
  const made = await generateTemplate(session, {
    ...roleGiven(options),
    name,
    description,
    depth,
    branching,
    scale,
    seed,
  });
  print(options, { templates: [made] }, () => [
    `Wrote ${made.file}, with ${counted(made.slots, 'slot')}.`,
    advice(options, `Next: rangefactory compose --template ${made.name}`),
  ]);
}

export async function list(session: Session, options: GlobalOptions): Promise<void> {
  const all = await listTemplates(session);
  const templates = all.map(({ name, scenario, slots, description }) => ({
    name,
    scenario,
    slots: slots.length,
    slotNames: slots.map((slot) => slot.name),
    description,
  }));
  print(options, { templates }, () => [
    terminalTable({
      columns: columns('Template', 'Scenario', 'Slots'),
      rows: templates.map(({ name, scenario, slotNames }) => [name, scenario, slotNames.join(', ')]),
    }),
  ]);
}
