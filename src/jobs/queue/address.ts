import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import type { RedisOptions } from 'ioredis';
import { InputError } from '../../domain/errors.js';

export interface QueueSettings {
  /** `redis://[USER][:PASSWORD@]HOST[:PORT][/DATABASE]`, or `rediss://` for TLS. */
  url: string;
  /** For a URL that holds none. */
  password?: string | undefined;
  /** A PEM file of the authorities to trust, in place of Node's own. */
  caFile?: string | undefined;
}

export interface QueueAddress {
  /** Without the login. */
  shown: string;
  /** Whether what is sent would cross a network unencrypted. */
  isExposed: boolean;
  options: Pick<RedisOptions, 'host' | 'port' | 'db' | 'username' | 'password' | 'tls'>;
}

/** It never repeats the URL, in which a password may stand anywhere once it is malformed. */
const malformed = (): InputError =>
  new InputError(
    "the queue's URL must be redis://[:PASSWORD@]HOST[:PORT][/DATABASE], or rediss:// for TLS. Percent-encode any @ : / ? # or % in the password.",
  );

function decoded(text: string): string | undefined {
  try {
    return decodeURIComponent(text) || undefined;
  } catch {
    throw malformed();
  }
}

function authoritiesIn(file: string): string {
  try {
    const pem = readFileSync(file, 'utf8');
    new X509Certificate(pem);
    return pem;
  } catch {
    throw new InputError('this is not a readable PEM certificate', { file });
  }
}

/** Of two URLs as they are shown. A default port or database may be spelt out in one. */
export function isSameQueue(one: string, other: string): boolean {
  const placeOf = (url: string): string => {
    const { host, port, db } = queueAddress({ url }).options;
    return `${host} ${port} ${db}`;
  };
  return placeOf(one) === placeOf(other);
}

export function queueAddress({ url: text, password, caFile }: QueueSettings): QueueAddress {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url?.hostname || !/^rediss?:$/.test(url.protocol) || !/^(\/\d{0,4})?$/.test(url.pathname)) throw malformed();
  if (url.search || url.hash) throw malformed();
  const isTls = url.protocol === 'rediss:';
  if (caFile !== undefined && !isTls) throw new InputError('a CA file needs a rediss:// URL');
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const isLoopback = host === 'localhost' || host === '::1' || (isIP(host) === 4 && host.startsWith('127.'));
  const tls = { ...(caFile !== undefined && { ca: authoritiesIn(caFile) }), ...(!isIP(host) && { servername: host }) };
  return {
    shown: `${url.protocol}//${url.host}${url.pathname}`,
    isExposed: !isTls && !isLoopback,
    options: {
      host,
      port: Number(url.port || 6379),
      db: Number(url.pathname.slice(1)),
      username: decoded(url.username),
      password: decoded(url.password) ?? (password || undefined),
      ...(isTls && { tls }),
    },
  };
}
