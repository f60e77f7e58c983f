import { expect, test } from 'vitest';
import { InfrastructureError, InputError, UnsupportedMachineError } from '../domain/errors.js';
import { errorOf, type Fault, faultOf } from './contract.js';

test.each<[Fault, unknown]>([
  [{ kind: 'input', message: 'a' }, InputError],
  [{ kind: 'unsupported-machine', message: 'b' }, UnsupportedMachineError],
  [{ kind: 'infrastructure', message: 'c' }, InfrastructureError],
  [{ kind: 'not-ready', message: 'd', slot: 'shop' }, InfrastructureError],
  [{ kind: 'too-large', message: 'e' }, InfrastructureError],
])('the fault %j becomes the error that workflows expect, and the same fault again', (fault, type) => {
  expect(errorOf(fault)).toBeInstanceOf(type);
  expect(faultOf(errorOf(fault))).toEqual(fault);
});
