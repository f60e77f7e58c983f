import { grouped } from '../domain/grouped.js';

const RECOUNT_MS = 50;

interface Turns<Item> {
  /** How many items may be under way. It may change as they run. */
  width(): number;
  laneOf(item: Item): string | undefined;
  /** A lane that is held is passed over, unless none of its items is under way. */
  isHeld(lane: string | undefined): boolean;
  /** It must not reject. */
  start(item: Item, index: number): Promise<void>;
}

/** Starts every item, in order as far as their lanes allow, and resolves when all have ended. */
export async function startInTurn<Item>(items: readonly Item[], turns: Turns<Item>): Promise<void> {
  const numbered = items.map((item, index) => ({ item, index }));
  const lanes = [...grouped(numbered, ({ item }) => turns.laneOf(item))].map(([name, own]) => ({
    name,
    lastFirst: own.reverse(),
    underWay: 0,
  }));
  const nextIn = ({ lastFirst }: (typeof lanes)[number]): number => lastFirst.at(-1)?.index ?? items.length;
  let [started, ended] = [0, 0];
  let wake = (): void => {};
  const recount = setInterval(() => wake(), RECOUNT_MS).unref();
  while (ended < items.length) {
    const open = started < items.length && started - ended < turns.width() ? lanes : [];
    const [lane] = open
      .filter(({ name, lastFirst, underWay }) => lastFirst.length > 0 && (underWay === 0 || !turns.isHeld(name)))
      .sort((a, b) => nextIn(a) - nextIn(b));
    const next = lane?.lastFirst.pop();
    if (!lane || !next) {
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
      continue;
    }
    started++;
    lane.underWay++;
    void turns.start(next.item, next.index).finally(() => {
      ended++;
      lane.underWay--;
      wake();
    });
  }
  clearInterval(recount);
}
