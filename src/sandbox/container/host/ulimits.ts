import { readFileSync } from 'node:fs';
import type { Service, ULIMITS } from '../../../domain/service.js';

/** The shell's option and unit for each limit, and its row in /proc/self/limits. */
const SPELLINGS: Record<(typeof ULIMITS)[number], [option: string, unit: number, row: string]> = {
  as: ['v', 1024, 'address space'],
  cpu: ['t', 1, 'cpu time'],
  data: ['d', 1024, 'data size'],
  fsize: ['f', 512, 'file size'],
  locks: ['x', 1, 'file locks'],
  memlock: ['l', 1024, 'locked memory'],
  msgqueue: ['q', 1, 'msgqueue size'],
  nice: ['e', 1, 'nice priority'],
  nofile: ['n', 1, 'open files'],
  nproc: ['u', 1, 'processes'],
  rss: ['m', 1024, 'resident set'],
  rtprio: ['r', 1, 'realtime priority'],
  sigpending: ['i', 1, 'pending signals'],
  stack: ['s', 1024, 'stack size'],
};

/** Shell text that sets a service's limits. Nothing in a range can pass this process's hard limits, so those cap them. */
export function renderUlimits({ ulimits }: Service): string {
  if (!ulimits) return '';
  const own = readFileSync('/proc/self/limits', 'utf8');
  const settings = ulimits.map(({ name, soft, hard }) => {
    const [option, unit, row] = SPELLINGS[name];
    const ceiling = Number(new RegExp(`^Max ${row} +\\S+ +(\\d+)`, 'm').exec(own)?.[1] ?? Infinity);
    const spelled = (asked: number): string => {
      const granted = asked < 0 ? ceiling : Math.min(asked, ceiling);
      return granted === Infinity ? 'unlimited' : String(Math.floor(granted / unit));
    };
    return `ulimit -${option} ${spelled(hard)}; ulimit -S -${option} ${spelled(soft)}; `;
  });
  return settings.join('');
}
