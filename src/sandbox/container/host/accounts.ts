/** Who a process runs as. */
export interface Identity {
  uid: number;
  gid: number;
  /** Empty where the range has a single id, and groups cannot be set. */
  groups: number[];
}

export type Account = Identity & { home: string };

/** The text of /etc/passwd and of /etc/group. */
export type AccountTables = { passwd: string; group: string };

export const ROOT: Account = { uid: 0, gid: 0, groups: [], home: '/root' };

const rowsOf = (table: string): string[][] => table.split('\n').map((line) => line.split(':'));
const numberIn = (text: string | undefined): number | undefined =>
  /^\d{1,10}$/.test(text ?? '') ? Number(text) : undefined;

/**
 * Resolves `user` or `user:group`, by name or number, as Docker does: without a group, the user also gets those that list
 * it. Gives what is missing in place of an account.
 */
export function findAccount(
  spec: string,
  added: readonly string[],
  tables: AccountTables,
): Account | { missing: string } {
  const [user, group] = spec.split(':');
  const groupRows = rowsOf(tables.group);
  const gidOf = (name: string): number | undefined =>
    numberIn(name) ?? numberIn(groupRows.find(([own]) => own === name)?.[2]);

  const row = rowsOf(tables.passwd).find(([name, , uid]) => name === user || uid === user);
  const uid = numberIn(user) ?? numberIn(row?.[2]) ?? (user === 'root' ? 0 : undefined);
  const gid = group ? gidOf(group) : (numberIn(row?.[3]) ?? 0);
  if (uid === undefined || gid === undefined) return { missing: `user "${spec}"` };
  const unknown = added.find((name) => gidOf(name) === undefined);
  if (unknown !== undefined) return { missing: `group "${unknown}"` };

  const listing = group ? [] : groupRows.filter(([, , , members]) => row?.[0] && members?.split(',').includes(row[0]));
  const others = [...listing.map(([, , id]) => numberIn(id)), ...added.map(gidOf)].filter((id) => id !== undefined);
  return { uid, gid, groups: [...new Set([gid, ...others])], home: row?.[5] || (uid === 0 ? ROOT.home : '/') };
}
