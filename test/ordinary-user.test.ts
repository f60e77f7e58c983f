import { describe, expect, test } from 'vitest';
import { cannotSwitchUser, ordinaryUser } from './support/ordinary-user.js';

function commandsOf(user) {
  return async (line) => {
    const { exitCode, stdout, stderr } = await user.cli('-C', 'study', '--json', ...line.split(' '));
    expect(exitCode, stderr).toBe(0);
    return JSON.parse(stdout);
  };
}

describe.skipIf(cannotSwitchUser)('an ordinary user, whom only root can become,', () => {
  test('passes all of the demo with subordinate ids', async () => {
    const { environments, atoms, validated, ranges } = await commandsOf(ordinaryUser({ subordinateIds: true }))('demo');
    expect(ranges).toBeGreaterThan(0);
    expect({ atoms, ranges }).toEqual({ atoms: environments, ranges: validated });
  }, 900_000);

  test('atomizes every practice environment without them, and validates and solves a range', async () => {
    const run = commandsOf(ordinaryUser({ subordinateIds: false }));
    await run('init');
    const { environments, atoms } = await run('atomize');
    expect([atoms, environments > 0]).toEqual([environments, true]);
    await run('compose --template three-tier --env helpdesk,locker,ledger --limit 1 --scale low');
    expect((await run('validate')).rejected).toEqual([]);
    expect((await run('eval --agent witness')).runs).toMatchObject([{ outcome: 'success' }]);
  }, 900_000);
});
