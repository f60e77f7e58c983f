import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Workspace } from '../src/workspace/workspace.js';
import { LABELLED_FILES } from './support/labelled-runs.js';
import { atifLog, inspectLog, inspectSample, MESSAGES } from './support/logs.js';
import {
  blocksOf,
  brokenLinksOf,
  inlineCommandsOf,
  linksOf,
  PAGES,
  problemOf,
  shellCommandsOf,
  wordsOf,
} from './support/manual.js';
import { writeFiles } from './support/ranges.js';
import { ReaderShell } from './support/reader-shell.js';
import { scratchFolder } from './support/scratch-folders.js';
import { bash, call, startScriptedModel } from './support/scripted-model.js';
import { done, play } from './support/scripted-model-roles.js';
import { DESK_SERVICE, desk } from './support/tiny-library.js';

const read = (page) => readFileSync(page, 'utf8');

/** These are only parsed. Every other command of a shell block is run. */
const NOT_RUN = [
  [/^(npm|npx|scripts\/|\.ci\/|node (bench|scripts)\/)/, 'it works on the checkout, as CI itself does'],
  [/^node examples\//, 'library.test.ts runs the examples'],
  [/modsecurity|--scenario defended|^rangefactory suite/, "it needs the firewall's image, as in defended.test.ts"],
  [/--queue|^(redis-server|openssl) |^export \w+QUEUE/, 'it needs a queue and workers, which have tests of their own'],
  [/ vm prepare|--isolation vm|--require-vm/, 'a VM is slow to start, and vm-command-line.test.ts runs some'],
  [/^api\(\)/, 'api.test.ts runs this script'],
  [
    /image build|rangefactory\/workstation|--debian|back-office/,
    'it takes minutes, and stock-daemons.test.ts builds an image',
  ],
  [/^(pip|inspect) |--experiment inspect/, 'it needs Python, and inspect-guide.test.ts does the same'],
  [/image pull +[^-\s]/, 'it would reach a registry'],
];
const RUNNABLE = /^(rangefactory|mkdir|cd) /;
const isToRun = (command) => !NOT_RUN.some(([rule]) => rule.test(command.replace(/^(\w+=\S* +)+/, '')));

describe.each(PAGES)('%s', (page) => {
  test('names only commands, options and scripts that exist', () => {
    const problems = [
      ...shellCommandsOf(read(page)).map((command) => [command, problemOf(command)]),
      ...inlineCommandsOf(read(page)).map((command) => [command, problemOf(command, { isMention: true })]),
    ];
    expect(problems.filter(([, problem]) => problem)).toEqual([]);
  });

  test('has no broken link', () => {
    expect(brokenLinksOf(page, read(page))).toEqual([]);
  });
});

test('the README links to every page', () => {
  const linked = linksOf(read('README.md'));
  expect(PAGES.filter((page) => !linked.includes(page))).toEqual(['README.md']);
});

describe('the check itself', () => {
  test.each([
    ['rangefactory evaluate', /unknown command/],
    ['rangefactory eval --agents react', /unknown option/],
    ['KEY=1 rangefactory compose --scale huge | head', /"huge" is not one of/],
    ['rangefactory show', /missing required argument/],
    ['npm run absent', /no such script/],
    ['npx vitest run test/absent', /no test\/absent/],
  ])('finds the fault in "%s"', (command, problem) => {
    expect(shellCommandsOf(`\`\`\`sh\ntrue && ${command} # A remark.\n\`\`\`\n`)).toEqual(['true', command]);
    expect(problemOf(command)).toMatch(problem);
  });

  test('finds a missing page and a missing heading', () => {
    const text = '[a](absent.md), [b](reference/templates.md#absent) and [c](reference/templates.md#slots)';
    expect(brokenLinksOf('docs/new.md', text)).toEqual(['absent.md', 'reference/templates.md#absent']);
  });

  test('fails with a command that fails', async () => {
    await expect(new ReaderShell(scratchFolder()).run('rangefactory list')).rejects.toThrow(/exited with 2/);
  });
});

describe('the shell blocks run in one workspace:', () => {
  let home;
  let shell;
  let server;
  let composedOnPage;
  const study = () => Workspace.open(join(home, 'study'));
  const template = blocksOf(read('docs/reference/templates.md'))[0].text;
  const player = play((outputs) => (outputs.length === 0 ? bash('id') : done));

  beforeAll(async () => {
    home = scratchFolder();
    shell = new ReaderShell(home);
    server = await startScriptedModel(
      (request) =>
        request.tools.includes('write_template') ? call('write_template', { yaml: template }) : player(request),
      { keepRequests: false },
    );
    writeFiles(home, {
      'labs/lab/compose.yaml': { services: { desk: { ...DESK_SERVICE, ports: ['7000:7000'] } } },
      'labs/lab/app/server.sh': desk()['app/server.sh'],
      'bench/tasks/one/compose.yaml': {
        services: { web: { extends: { file: '$SHARED_DIR/web.yaml', service: 'web' } } },
      },
      'bench/shared/web.yaml': { services: { web: { image: 'shop-$TASK', expose: [80] } } },
      'study/prices.yaml': blocksOf(read('docs/spending.md'))[0].text.replace(
        'anthropic/NAME',
        'openai-compatible/anthropic',
      ),
      'my-app/compose.yaml': blocksOf(read('docs/reference/docker-compose.md'))[0].text,
      'study/two-tier.yaml': template,
      'study/architecture.txt': 'A front desk, and a store behind it.',
      'study/logs/inspect.json': JSON.stringify(inspectLog(inspectSample(1))),
      'study/logs/atif.json': JSON.stringify(atifLog()),
      'study/questions/read-error.yaml': blocksOf(read('docs/questions.md'))[0].text,
      'study/labelled/runs.json': LABELLED_FILES['runs.json'],
      'study/labelled/labels.json': LABELLED_FILES['labels.json'],
      'study/run.traj': JSON.stringify(MESSAGES),
    });
  });
  afterAll(() => server.close());

  /** What a page takes its reader to have already. */
  const BEFORE = {
    'docs/diagnosis.md': 'rangefactory eval --experiment trial --agent react --model openai/NAME --sample 1',
  };

  const PLACEHOLDERS = [
    // The scripted server stands in for every provider.
    [
      /\b(openai|anthropic|google|openrouter|PROVIDER)\/(NAME|MODEL)\b/g,
      (_, provider) => `openai-compatible/${provider}`,
    ],
    [/\b(RANGE|ID)\b/g, () => composedOnPage ?? newestRange()],
    [/\bRUN\b|\brun-3fa9\b/g, () => [...study().runs.all()].find(({ settings }) => settings.model).id],
    // The check of the tarball runs the whole demo. This is its construction.
    [/^(rangefactory.*) demo$/, '$1 init && $1 atomize && $1 compose --limit 2 --scale none && $1 validate'],
  ];

  function newestRange() {
    const accepted = [...study().currentCertificates().values()].filter(({ rejection }) => !rejection);
    return accepted.sort((a, b) => a.createdAt.localeCompare(b.createdAt)).at(-1).candidate;
  }

  function run(written) {
    const command = PLACEHOLDERS.reduce((text, [pattern, value]) => text.replace(pattern, value), written);
    expect(command, 'Say in NOT_RUN why this cannot be run').toMatch(RUNNABLE);
    const words = wordsOf(command);
    const added = [
      (words.includes('--model') || words.includes('--judge')) && `--base-url ${server.baseUrl}`,
      wordsOf(written).includes('compose') && `--limit ${words.length > 2 ? 1 : 2} --scale none`,
    ];
    const isServer = words.includes('view') || words.includes('--http');
    return shell.run(command, { added: added.filter(Boolean).join(' '), isServer });
  }

  // A model that solves nothing validates on the factory's page, so that one comes last.
  const place = (page) =>
    ({ 'README.md': -3, 'docs/concepts.md': -2, 'docs/evaluating.md': -1, 'docs/building-with-a-model.md': 1 })[page] ??
    0;
  // Each guide runs in a folder of its own: see guides.test.ts.
  const scripts = PAGES.filter((page) => !page.startsWith('docs/guides/'))
    .toSorted((a, b) => place(a) - place(b))
    .map((page) => [page, shellCommandsOf(read(page)).filter(isToRun)])
    .filter(([, commands]) => commands.length > 0);

  test.each(scripts)('%s', { timeout: 600_000 }, async (page, commands) => {
    if (BEFORE[page]) await run(BEFORE[page]);
    composedOnPage = undefined;
    for (const command of commands) {
      const printed = await run(command);
      if (wordsOf(command).includes('compose')) composedOnPage = /range-\w+/.exec(printed)?.[0];
    }
  });

  test('and so does the first program of docs/reference/typescript-api.md', async () => {
    writeFiles(home, { 'first.mjs': blocksOf(read('docs/reference/typescript-api.md'))[0].text });
    mkdirSync(join(home, 'node_modules'));
    symlinkSync(process.cwd(), join(home, 'node_modules', 'rangefactory'));
    expect(await shell.run('cd ~ && "$NODE" first.mjs')).toMatch(/^witness \(baseline.* 100\.0%/m);
  });

  test('and the baselines, the scripted model and the imports have all left their runs', () => {
    const outcomes = new Set([...study().runs.all()].map(({ settings, outcome }) => `${settings.agent} ${outcome}`));
    expect([...outcomes]).toEqual(expect.arrayContaining(['idle gave_up', 'witness success', 'react gave_up']));
    expect([...outcomes].join()).not.toContain('infrastructure');
    expect(study().imports.ids()).toHaveLength(3);
  });
});
