// The command line as text: a list with one fact a line, for seeing a break, and the page docs/reference/commands.md.
import { createProgram } from '../dist/cli/program.js';

const pathOf = (command) => (command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name());
const everyCommand = (command) => [command, ...command.commands.flatMap(everyCommand)];
const argumentText = (argument) => {
  const name = `${argument.name()}${argument.variadic ? '...' : ''}`;
  return argument.required ? `<${name}>` : `[${name}]`;
};

function optionFacts({ mandatory, argChoices, defaultValue, conflictsWith }) {
  return [
    mandatory && 'required',
    argChoices && `one of ${argChoices.join('|')}`,
    defaultValue !== undefined && `default ${JSON.stringify(defaultValue)}`,
    conflictsWith.length > 0 && `not with ${conflictsWith.join('|')}`,
  ].filter(Boolean);
}

/** Sorted and without descriptions, so that only a change which scripts can notice changes it. */
export function commandList(program = createProgram()) {
  const lines = everyCommand(program).flatMap((command) => [
    [pathOf(command), ...command.registeredArguments.map(argumentText)].join(' '),
    ...command.options.map((option) => [`${pathOf(command)} ${option.flags}`, ...optionFacts(option)].join('; ')),
  ]);
  return `${lines.sort().join('\n')}\n`;
}

const cell = (text) => text.replaceAll('|', '\\|').replaceAll('<', '\\<');
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;

function tableOf(command) {
  const help = command.createHelp();
  const rows = [
    ...command.registeredArguments
      .filter(({ description }) => description)
      .map((argument) => [argumentText(argument), help.argumentDescription(argument)]),
    ...command.options
      .filter(({ hidden }) => !hidden)
      .map((option) => [option.flags, `${option.mandatory ? 'required: ' : ''}${help.optionDescription(option)}`]),
  ];
  const lines = rows.map(([name, meaning]) => `| \`${name.replaceAll('|', '\\|')}\` | ${cell(meaning)} |`);
  return rows.length > 0 ? [['| Takes | Meaning |', '|---|---|', ...lines].join('\n')] : [];
}

function sectionOf(command) {
  const usage = `${pathOf(command)} ${command.usage().replace('[options]', '').trim()}`.trim();
  return [
    `### ${pathOf(command).replace(/^\S+ /, '')}`,
    `${sentence(command.description())} Usage: \`${usage}\``,
    ...tableOf(command),
  ];
}

const PREFACE = `# Commands

<!-- Written by \`npm run regenerate\`, from src/cli/ and scripts/cli-surface.js. -->

The workspace is the current folder, unless \`-C\` names another. Results go to standard output, and progress to
standard error. A long command can be interrupted, and then does only what is missing.

| Exit status | Meaning |
|---|---|
| 0 | Done, even when candidates were rejected or agents failed. |
| 1 | Anything else went wrong. |
| 2 | Bad usage or input, named by file, line and cause. |

\`exec\` and \`shell\` pass on the status of what they ran. Every command takes these:`;

export function commandsPage(program = createProgram()) {
  const groups = new Map();
  for (const command of program.commands) {
    const leaves = everyCommand(command).filter(({ commands }) => commands.length === 0);
    const heading = command.helpGroup().replace(/:$/, '');
    groups.set(heading, [...(groups.get(heading) ?? []), ...leaves.flatMap(sectionOf)]);
  }
  const sections = [...groups].flatMap(([heading, paragraphs]) => [`## ${heading}`, ...paragraphs]);
  return `${[PREFACE, ...tableOf(program), ...sections].join('\n\n')}\n`;
}
