// Holds a workspace against the model server's bill. A reply is excused only by what befell the process that asked for it.
import { grouped } from '../../../dist/domain/grouped.js';

/** How long a starved process may take to read a refusal, and to repeat to Redis what that has lost. */
const READ_MS = 500;
const REPEAT_MS = 3000;

function subsetCosting(usd, [first, ...rest]) {
  if (Math.abs(usd) < 1e-6) return [];
  if (!first || usd < 0) return undefined;
  const withFirst = subsetCosting(usd - first.usd, rest);
  return withFirst ? [first, ...withFirst] : subsetCosting(usd, rest);
}

/**
 * `killedAt` gives the time at which a sender was killed, if it was. `bookedUsd` is what the ledger has for a run. The
 * result lists replies by their excuse, and `problems` has all that has none.
 */
export function audit({ bill, outages, killedAt, bookedUsd }) {
  const found = { inFlight: [], unbooked: [], lostWithRedis: [], unreadRefusals: [], finishedAgain: [], problems: [] };

  for (const [run, replies] of grouped(bill, (reply) => reply.run)) {
    const conversations = [...grouped(replies, ({ conversation }) => conversation).values()];
    // A conversation that another follows was cut short, and only its last request can have been in flight then.
    const cutShort = conversations.length > 1 ? conversations.map((one) => one.at(-1)) : [];
    const wasRedone = (reply) => conversations.some(([first]) => first.askedAt > reply.askedAt);
    const inFlight = cutShort.filter((reply) => reply.isHungUp || (wasRedone(reply) && killedAt(reply.sender)));
    const lostWithRedis = replies.filter(
      (reply) =>
        !inFlight.includes(reply) &&
        outages.some(
          (outage) => outage.lostCharges.includes(reply.usd) && killedAt(reply.sender) < outage.upAt + REPEAT_MS,
        ),
    );
    const shortUsd = replies.reduce((sum, { usd }) => sum + usd, 0) - bookedUsd(run);
    const unbooked = subsetCosting(shortUsd, [...inFlight, ...lostWithRedis]);
    if (!unbooked) found.problems.push(`${run}: the bill less the ledger is $${shortUsd}, which no kill explains`);
    found.inFlight.push(...inFlight);
    for (const reply of unbooked ?? []) found[inFlight.includes(reply) ? 'unbooked' : 'lostWithRedis'].push(reply);

    for (const end of replies.filter(({ isLast }) => isLast)) {
      const [again] = conversations.find(([first]) => first.askedAt > end.answeredAt) ?? [];
      if (!again) continue;
      // A refusal holds as soon as it is read. Any other result is safe only once a command has stored it.
      const isExcused =
        end.isHungUp || killedAt(end.sender) < (end.isRefusal ? end.answeredAt + READ_MS : again.askedAt);
      if (isExcused) found[end.isRefusal ? 'unreadRefusals' : 'finishedAgain'].push(end);
      else found.problems.push(`${run} was played again after its ${end.isRefusal ? 'refusal' : 'end'}`);
    }
  }
  return found;
}
