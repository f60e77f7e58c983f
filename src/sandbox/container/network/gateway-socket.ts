import { type ChildProcess, spawn } from 'node:child_process';
import type { RemoteInfo, Socket } from 'node:dgram';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { InfrastructureError, messageOf, orUndefined } from '../../../domain/errors.js';
import { program } from '../../programs.js';
import type { Supervisor } from '../supervisor.js';

/**
 * It must end within one tick, or it would read the datagram that is waiting. The socket is no standard stream, because
 * Node makes those block again as it exits.
 */
const HAND_OVER = `const socket = require('node:dgram').createSocket('udp4');
socket.bind({ fd: 5 });
process.send('socket', socket);
process.exit();`;

/**
 * A UDP socket of this process in the gateway's network, which reaches the range and nothing else.
 *
 * Node cannot enter a namespace, so socat binds the socket there. At the first datagram it becomes a Node process, which
 * hands the socket over and exits. A range that sends none never pays for that start. Both run in the range's PID
 * namespace, where they die with the range and no host sees them.
 */
export class GatewaySocket {
  onMessage: ((socket: Socket, message: Buffer, sender: RemoteInfo) => void) | undefined;
  readonly #supervisor: Supervisor;
  readonly #waiter: ChildProcess;
  readonly #gone: Promise<void>;
  #socket: Socket | undefined;
  #isGone = false;
  #complaints = '';

  constructor(supervisor: Supervisor, address: string, port: number) {
    this.#supervisor = supervisor;
    const namespaces = `/proc/${supervisor.pid}/ns`;
    // In the range's user namespace, root could no longer pass through another user's folders to Node.
    const node = openSync(process.execPath, 'r');
    try {
      this.#waiter = spawn(
        program('busybox'),
        [
          ...['nsenter', '--preserve-credentials', `-U${namespaces}/user`, `-n${namespaces}/net`],
          ...[
            `-p${namespaces}/pid_for_children`,
            '--',
            program('socat'),
            '-u',
            `UDP4-RECVFROM:${port},bind=${address}`,
          ],
          'EXEC:/proc/self/fd/4 -e eval(process.env.HAND_OVER),nofork,fdin=5',
        ],
        { cwd: '/', env: { HAND_OVER }, detached: true, stdio: ['ignore', 'ignore', 'pipe', 'ipc', node] },
      );
    } finally {
      closeSync(node);
    }
    const complain = (text: string): void => {
      this.#complaints = (this.#complaints + text).slice(-2000);
    };
    this.#waiter.stderr?.on('data', complain);
    this.#waiter.on('error', (error) => complain(messageOf(error)));
    this.#waiter.once('message', (_, handle) => {
      this.#socket = handle as unknown as Socket | undefined;
      const socket = this.#socket?.on('error', () => {});
      socket?.on('message', (message, sender) => this.onMessage?.(socket, message, sender));
    });
    this.#gone = new Promise((resolve) =>
      this.#waiter.once('close', () => {
        this.#isGone = true;
        resolve();
      }),
    );
  }

  /** Resolves once no datagram would be turned away. */
  async bound(): Promise<void> {
    const path = `/proc/${this.#supervisor.pid}/net/sockstat`;
    while (!/^UDP: inuse [1-9]/m.test(orUndefined(() => readFileSync(path, 'utf8')) ?? '')) {
      this.expectAlive();
      await sleep(5);
    }
  }

  /** Resolves once this process has the socket. A datagram must have been sent. */
  async opened(): Promise<void> {
    for (; !this.#socket; await sleep(20)) this.expectAlive();
  }

  expectAlive(): void {
    if (this.#isGone && !this.#socket)
      throw new InfrastructureError(`The range's DNS server has stopped. ${this.#complaints}`.trim());
  }

  /** Call it once the range has been told to stop. The socket would keep the gateway's network in being. */
  async close(): Promise<void> {
    await this.#gone;
    this.#socket?.close();
    this.#socket = undefined;
  }
}
