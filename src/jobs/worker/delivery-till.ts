import type { Redis } from 'ioredis';
import { messageOf } from '../../domain/errors.js';
import { QueueError } from '../../domain/jobs.js';
import { addSpent, NOTHING_SPENT, type Spent } from '../../domain/spending.js';
import { capReached, type Till } from '../../model/spending-cap.js';
import { type Charge, chargesKey, spentOn } from '../queue/charges.js';
import { until } from '../queue/connection.js';
import type { Order, Terms } from '../queue/protocol.js';
import type { Outbox } from './outbox.js';

interface TillParts {
  redis: Redis;
  outbox: Outbox;
  stop: AbortController;
  /** The latest that a coordinator has stated. */
  cap(): Terms['cap'];
}

/** No request is sent until Redis has the cost of those before it, so a kill loses only the one in flight. */
export class DeliveryTill implements Till {
  spent = NOTHING_SPENT;
  readonly #delivery: string;
  readonly #order: Order;
  readonly #parts: TillParts;
  #sent: Promise<unknown> = Promise.resolve();
  /** The highest seen, since Redis may lose it while no command is there to state it again. */
  #bookedUsd = 0;

  constructor(delivery: string, order: Order, parts: TillParts) {
    this.#delivery = delivery;
    this.#order = order;
    this.#parts = parts;
  }

  charge(spent: Spent): void {
    const { id: job, workspace, billing } = this.#order;
    this.spent = addSpent(this.spent, spent);
    if (!billing) return;
    const { account, model, group } = billing;
    const charge: Charge = {
      account,
      usd: spent.usd,
      play: { id: this.#delivery, job, model, group, spent: this.spent },
    };
    const field = `${this.#delivery} ${this.spent.requests}`;
    const put = this.#parts.outbox.put(chargesKey(workspace), field, JSON.stringify(charge));
    this.#sent = Promise.all([this.#sent, put.catch((error) => this.#fail(error))]);
  }

  async expectRoom(): Promise<void> {
    await until(this.#parts.stop.signal, this.#checkCap()).catch((error) => this.#fail(error));
  }

  async #checkCap(): Promise<void> {
    await this.#sent;
    const { workspace, billing } = this.#order;
    const { redis, stop } = this.#parts;
    const cap = this.#parts.cap();
    if (!cap || !billing) return;
    const { bookedUsd, unbookedUsd } = await spentOn(redis, { workspace, account: billing.account });
    this.#bookedUsd = Math.max(this.#bookedUsd, bookedUsd);
    const reached = capReached(cap.usd, this.#bookedUsd + unbookedUsd - cap.fromUsd);
    if (reached) stop.abort(reached);
  }

  #fail(error: unknown): void {
    this.#parts.stop.abort(new QueueError(messageOf(error)));
  }
}
