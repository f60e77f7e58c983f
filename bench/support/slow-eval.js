// One whole `eval` command with default settings, against a slow server.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { BIN } from '../measure.js';
import { slowServer } from './slow-server.js';
import { threeHopRange } from './three-hop-range.js';
import { treeCpuMs } from './tree-cpu.js';

/** The whole machine's, so that it holds every process, the ranges' files in memory, and the kernel's share. */
const availableBytes = () => 1024 * /MemAvailable: +(\d+)/.exec(readFileSync('/proc/meminfo', 'utf8'))[1];

/** BENCH_WORKSPACE names a workspace with one range, to use in place of a new one. */
export async function slowEval({ runs, turns, ...serving }) {
  const folder = process.env.BENCH_WORKSPACE ?? (await threeHopRange());
  const { count, baseUrl } = await slowServer(serving);
  const args = [
    ...['eval', '--experiment', `bench-${Date.now()}`, '--agent', 'react', '--model', 'openai-compatible/slow'],
    ...['--base-url', baseUrl, '--level', 'L2', '--rollouts', `${runs}`, '--max-turns', `${turns}`],
  ];
  const before = availableBytes();
  let least = before;
  const sampling = setInterval(() => (least = Math.min(least, availableBytes())), 250);
  const [start, cpuBefore] = [performance.now(), treeCpuMs()];
  const command = spawn(process.execPath, [BIN, ...args], { cwd: folder, stdio: ['ignore', 'ignore', 'pipe'] });
  const [[status], said] = await Promise.all([once(command, 'exit'), text(command.stderr)]);
  const seconds = (performance.now() - start) / 1000;
  clearInterval(sampling);
  const replies = count.requests - count.turnedAway;
  if (status !== 0 || replies !== runs * turns || said.includes('Warning:'))
    throw new Error(`eval ended with ${status} after ${replies} of ${runs * turns} replies: ${said}`);
  return { ...count, seconds, cpuSeconds: (treeCpuMs() - cpuBefore) / 1000, gigabytes: (before - least) / 1e9 };
}
