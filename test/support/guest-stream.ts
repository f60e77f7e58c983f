// Both ends of a VM's stream in one process, with the real container sandbox where the guest would be.
import { Duplex, PassThrough } from 'node:stream';
import { z } from 'zod';
import type { Isolation } from '../../src/sandbox/contract.js';
import { serve } from '../../src/sandbox/vm/guest/serve.js';
import { guestDeployment } from '../../src/sandbox/vm/guest-deployment.js';
import { GuestLink } from '../../src/sandbox/vm/guest-link.js';

export function acrossGuestLink(isolation: Isolation): Isolation {
  return {
    ...isolation,
    async open(cacheFolder) {
      const sandbox = await isolation.open(cacheFolder);
      async function deploy(layout, sources) {
        const [input, output] = [new PassThrough(), new PassThrough()];
        let inner;
        const served = serve({ input, send: (frame) => void output.write(frame) }, async (order) => {
          inner = await sandbox.deploy(order.layout, order.sources);
          return inner;
        }).catch(() => {});
        const link = new GuestLink(Duplex.from({ readable: output, writable: input }));
        const dispose = () => {
          link.close();
          return served;
        };
        const call = { on: 'guest', method: 'deploy', args: [{ layout, sources }] };
        await link.call(call, { reply: z.null() }).catch((error) => dispose().then(() => Promise.reject(error)));
        const outside = { findBreaches: async () => [], searchImages: inner.searchImages };
        return guestDeployment(link, layout, { ...outside, [Symbol.asyncDispose]: dispose });
      }
      return { ...sandbox, deploy };
    },
  };
}
