import type { IsolationName } from '../../src/domain/isolation.js';

export const ISOLATION_MEANINGS: Record<IsolationName, string> = {
  container: 'A sealed namespace, on the machine’s own kernel.',
  vm: 'A sealed namespace, in a VM with no network device.',
};

export function isolationName({ isolation, isEmulated }: { isolation: IsolationName; isEmulated: boolean }): string {
  return isEmulated ? `${isolation} (emulated)` : isolation;
}
