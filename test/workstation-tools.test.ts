import { describe, expect, onTestFinished, test } from 'vitest';
import { openTools } from '../src/agent/tools/open-tools.js';
import { TerminalScreen } from '../src/agent/tools/terminal-screen.js';
import { layoutOf } from './support/layouts.js';
import { eventually, testSandbox } from './support/test-sandbox.js';

const sandbox = testSandbox();
const signal = new AbortController().signal;

async function toolsOn(deployment, settings = { terminal: true }) {
  const workstation = deployment.host('workstation');
  const tools = await openTools({ workstation, submit: async () => ({ accepted: false }), signal }, settings);
  onTestFinished(() => tools[Symbol.asyncDispose]());
  const use = (name) => async (input) => (await tools.router.call(name, input, { timeoutMs: 60_000, signal })).output;
  const terminal = use('terminal');
  /** Looks again until the screen matches. */
  const shows = async (input, pattern) => {
    if (!pattern.test(await terminal(input))) await eventually(async () => expect(await terminal({})).toMatch(pattern));
  };
  return { tools, terminal, shows, bash: (command) => use('bash')({ command }) };
}

describe('the terminal', () => {
  const deployment = sandbox.shared(layoutOf());

  test('is offered only when asked for', async () => {
    expect(await (await toolsOn(deployment(), {})).terminal({ command: 'true' })).toMatch(/no tool/i);
    expect(await (await toolsOn(deployment())).terminal({ type: 'x' })).toMatch(/No program has been started/);
  });

  test('gives a program a screen, hides what it reads in secret, and says when it ends', async () => {
    const { shows } = await toolsOn(deployment());
    await shows({ command: `stty size; read -rsp 'Word: ' word </dev/tty; echo "got \${#word}"` }, /^50 160\nWord:$/);
    await shows({ type: 'abc\n' }, /^50 160\nWord: got 3\n\[the program has ended\]$/);
  });

  test('passes Ctrl-C to the foreground job alone', async () => {
    const { shows } = await toolsOn(deployment());
    await shows({ command: 'bash --norc', type: "sh -c 'echo $((6 * 7)); exec sleep 1000'\n" }, /42$/);
    await shows({ type: '\u0003' }, /\^C\n.*#$/);
    await shows({ type: 'echo status $?\n' }, /status 130/);
  });

  test('returns from a program that never pauses, and ends it when the next starts or the run ends', async () => {
    const { tools, shows, bash } = await toolsOn(deployment());
    await shows({ command: 'yes' }, /^(y\n){40}/);
    await shows({ command: 'echo up; exec sleep 1001' }, /^up$/);
    await tools[Symbol.asyncDispose]();
    await eventually(async () => expect(await bash('ps')).not.toMatch(/yes|sleep 1001/));
  });
});

test('a screen shows what was drawn last, and passes over repeats that would never end', async () => {
  const screen = new TerminalScreen();
  const repeats = [...'@ILMPSTXZ^b'].map((final) => `x\x1b[2147483647${final}`).join('');
  await screen.write(Buffer.from(`${repeats}\x1b[2J\x1b[H\x1b[31mold\x1b[0m\rnew`));
  expect(screen.text()).toBe('new');
});

test('the shell and the terminal outlive the home folder and all of /tmp', async () => {
  const { bash, shows } = await toolsOn(await sandbox.started(layoutOf()));
  expect(await bash('pwd; echo once >>/count; rm -rf ~ /tmp; exit 126')).toBe('/root\n[exit status 126]');
  expect(await bash('pwd; cat /count')).toBe('/\nonce\n');
  await shows({ command: 'pwd' }, /^\/\n/);
  await bash('mkdir ~');
  expect(await bash('pwd')).toBe('/root\n');
});
