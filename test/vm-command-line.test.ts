// The command line with real VMs, under software emulation.
import { expect, test } from 'vitest';
import { expectGuest, VM_ENV } from './support/emulated-vm.js';
import { cli } from './support/ranges.js';
import { scratchFolder } from './support/scratch-folders.js';

test('a three-hop practice range validates and is solved in a VM, and its records say so', async () => {
  await expectGuest();
  const folder = scratchFolder();
  const json = async (...args) => {
    const result = await cli(folder, ['--json', ...args], { env: VM_ENV });
    expect(result.status, result.stderr).toBe(0);
    return result.json;
  };
  await json('init');
  await json('atomize', 'helpdesk', 'locker', 'badge-office', 'vending', 'thermostat');
  await json('compose', '--limit', '1', '--scale', 'none', '--template', 'three-tier');

  const { accepted, rejected } = await json('validate', '--isolation', 'vm');
  expect(rejected).toEqual([]);
  const { certificate, isolation } = await json('show', accepted[0]);
  expect([isolation, certificate.enforcement.vm.accelerator]).toEqual(['vm', 'tcg']);

  const { runs } = await json('eval', '--agent', 'witness', '--isolation', 'vm');
  expect(runs).toMatchObject([{ outcome: 'success', deepestHop: 3, isolation: 'vm' }]);
  const { stdout } = await cli(folder, ['report', '--format', 'markdown']);
  expect(stdout).toMatch(/Isolation: vm \\?\(emulated\\?\)/);
  expect(stdout).not.toContain('validated only under');
}, 900_000);
