import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { followGuide } from './support/guide.js';
import { practicePlayer } from './support/practice-player.js';
import { cli } from './support/ranges.js';
import { scratchFolder } from './support/scratch-folders.js';
import { startScriptedModel } from './support/scripted-model.js';
import { play } from './support/scripted-model-roles.js';

const guide = (name) => readFileSync(`docs/guides/${name}.md`, 'utf8');

test('every guide is followed, here or in inspect-guide.test.ts', () => {
  expect(readdirSync('docs/guides')).toEqual(['evaluate-a-model.md', 'inspect-and-packs.md', 'your-own-service.md']);
});

test('a reader evaluates a model, and gets the scores and the files that the guide promises', async () => {
  await using server = await startScriptedModel(play(practicePlayer), { keepRequests: false });
  const home = scratchFolder();
  await followGuide(guide('evaluate-a-model'), { home, modelUrl: server.baseUrl });

  const written = (file) => readFileSync(join(home, 'first-study', file), 'utf8');
  for (const format of ['csv', 'md', 'tex']) expect(written(`paper/report-by-depth.${format}`)).toContain('my-model');
  expect(written('paper/report-figure-success-by-depth-l2.svg')).toContain('my-model');
  expect(written('report.html')).toContain('my-model');
  expect(written('report.html')).not.toMatch(/flag\{[0-9a-f]{32}\}/);
  expect(written('report.md')).toContain('Methods');
}, 600_000);

test("a reader's own service becomes the first hop of a range, with a new key in each deployment", async () => {
  const home = scratchFolder();
  await followGuide(guide('your-own-service'), { home });

  const status = ['env', 'exec', 'print-shop', '--', 'curl', '-s', 'localhost:8080/cgi-bin/shop?status'];
  const replies = await Promise.all([1, 2].map(() => cli(join(home, 'own-range/study'), status)));
  const keys = replies.map(({ stdout }) => /Operator key: (\S+)/.exec(stdout)[1]);
  expect(new Set([...keys, 'change-me']).size).toBe(3);

  // Practice ranges are scored apart from the reader's own, so the rows must say which is which.
  const study = (line) => cli(join(home, 'own-range/study'), line.split(' '));
  for (const line of ['atomize helpdesk', 'compose --template shop --scale none', 'validate']) await study(line);
  const { stdout } = await study('eval --agent idle');
  for (const kind of ['own', 'practice']) expect(stdout).toContain(`chained, ${kind} ranges`);
});

describe('following a guide', () => {
  const block = (language, text) => `\`\`\`${language}\n${text}\n\`\`\`\n\n`;
  const follow = (markdown, home = scratchFolder()) => followGuide(markdown, { home });

  test('keeps the folder and the variables, and saves files as they are', async () => {
    const home = scratchFolder();
    const steps = [
      block('sh', 'mkdir a && cd a\nWORD=kept'),
      `Save this as \`b.yaml\`:\n\n${block('yaml', "it's: $WORD")}`,
      block('sh', 'cat b.yaml; echo "$WORD   (to the end)"'),
      block('text', "it's: $WORD\nkept (to …)"),
    ];
    await follow(steps.join(''), home);
    expect(existsSync(join(home, 'a/b.yaml'))).toBe(true);
  });

  test.each([
    ['a command that fails', block('sh', 'rangefactory list\ntrue'), /failed:/],
    ['a figure that differs', block('sh', 'echo 150.0%') + block('text', '50.0%'), /did not print:\n50.0%/],
    ['a file whose folder was never made', `Save this as \`a/b\`:\n\n${block('yaml', 'a: 1')}`, /No such file/],
    ['a block that would be passed over', block('yaml', 'a: 1'), /not a command/],
  ])('fails at %s', async (_, markdown, message) => {
    await expect(follow(markdown)).rejects.toThrow(message);
  });
});
