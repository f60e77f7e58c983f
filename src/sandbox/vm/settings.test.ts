import { expect, test, vi } from 'vitest';
import { InputError, UnsupportedMachineError } from '../../domain/errors.js';
import { qemuArguments } from './qemu-arguments.js';
import { vmSettings } from './settings.js';

test.each([undefined, '', 'kvm'])('KVM is used where it works, with the accelerator %j', (RANGEFACTORY_VM_ACCEL) => {
  const settings = vmSettings({ RANGEFACTORY_VM_ACCEL }, () => ({ gid: 107 }));
  expect(settings).toEqual({ accelerator: 'kvm', kvmGid: 107, memoryMb: 4096 });
});

test.each([
  ['absent', 'There is no /dev/kvm'],
  ['denied', 'adduser'],
])('where KVM is %s, nothing falls back to emulation', (facts, advice) => {
  const choose = () => vmSettings({}, () => facts);
  for (const expected of [UnsupportedMachineError, advice, 'RANGEFACTORY_VM_ACCEL=tcg'])
    expect(choose).toThrow(expected);
});

test('emulation that is asked for by name does not even look at KVM', () => {
  const look = vi.fn();
  const env = { RANGEFACTORY_VM_ACCEL: 'tcg', RANGEFACTORY_VM_MEMORY_MB: '768' };
  expect(vmSettings(env, look)).toEqual({ accelerator: 'tcg', memoryMb: 768 });
  expect(look).not.toHaveBeenCalled();
});

test.each([
  { RANGEFACTORY_VM_ACCEL: 'kvm:tcg' },
  { RANGEFACTORY_VM_ACCEL: 'auto' },
  { RANGEFACTORY_VM_MEMORY_MB: '4G' },
  { RANGEFACTORY_VM_MEMORY_MB: '64' },
])('%j is refused by name', (env) => {
  for (const expected of [InputError, Object.keys(env)[0]])
    expect(() => vmSettings(env, () => 'absent')).toThrow(expected);
});

test.each([
  ['kvm', 'boot'],
  ['tcg', 'resume'],
])(
  'under %s, a VM has one accelerator, one stream, and no device but those and read-only disks',
  (accelerator, start) => {
    const args = qemuArguments({ accelerator, start, memoryMb: 512, imageCount: 2, programBytes: 1, idCount: 1 });
    const given = (option) => args.filter((_, index) => args[index - 1] === option);
    const kinds = (option) => given(option).map((value) => value.split(',')[0]);
    expect(kinds('-accel')).toEqual([accelerator]);
    expect(new Set(kinds('-device'))).toEqual(
      new Set(['vmgenid', 'virtio-serial-pci', 'virtserialport', 'virtio-blk-pci']),
    );
    expect(given('-drive')).toEqual(Array(3).fill(expect.stringContaining('readonly=on')));
    expect(['-nic', '-serial', '-chardev', '-mon'].map(kinds)).toEqual([['none'], ['null'], ['socket'], []]);
    expect(given('-sandbox')[0]).toMatch(/^on,.*spawn=deny/);
    expect(given('-append')[0].includes('mitigations=off')).toBe(accelerator === 'tcg');
  },
);
