// What crosses the stream between the machine and a guest. A frame is three numbers (the call's id, and the lengths of the
// two parts), then JSON, then the bytes that the JSON refers to.
import type { Readable } from 'node:stream';

const HEAD_BYTES = 12;

export interface Frame {
  id: number;
  message: unknown;
}

/** The stream holds something that is no frame, or one that was not asked for. */
export class FrameError extends Error {}

export function frameOf(id: number, message: unknown): Buffer {
  const parts: Uint8Array[] = [];
  let length = 0;
  const json = JSON.stringify(message, function (this: Record<string, unknown>, key, value) {
    // By now a Buffer's own `toJSON` has replaced `value`.
    const own = this[key];
    if (!(own instanceof Uint8Array)) return value;
    parts.push(own);
    length += own.length;
    return { $bytes: [length - own.length, length] };
  });
  const [head, text] = [Buffer.alloc(HEAD_BYTES), Buffer.from(json)];
  for (const [index, number] of [id, text.length, length].entries()) head.writeUInt32BE(number, 4 * index);
  return Buffer.concat([head, text, ...parts]);
}

function messageIn(text: Buffer, bytes: Buffer): unknown {
  try {
    return JSON.parse(text.toString(), (_, value) => {
      if (typeof value === 'string') return value.toWellFormed();
      return Array.isArray(value?.$bytes) ? bytes.subarray(Number(value.$bytes[0]), Number(value.$bytes[1])) : value;
    });
  } catch {
    throw new FrameError('sent something that cannot be read');
  }
}

/** `limitOf` gives the most bytes that a frame with that id may have. A longer one is refused before it is read. */
export async function* framesIn(stream: Readable, limitOf: (id: number) => number | undefined): AsyncGenerator<Frame> {
  let chunks: Buffer[] = [];
  let size = 0;
  let head: { id: number; textBytes: number; allBytes: number } | undefined;
  const take = (count: number): Buffer => {
    const all = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
    [chunks, size] = [[all.subarray(count)], size - count];
    return all.subarray(0, count);
  };
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    while (size >= (head?.allBytes ?? HEAD_BYTES)) {
      if (head) {
        const [body, { id, textBytes }] = [take(head.allBytes), head];
        head = undefined;
        yield { id, message: messageIn(body.subarray(0, textBytes), body.subarray(textBytes)) };
        continue;
      }
      const numbers = take(HEAD_BYTES);
      const [id, textBytes] = [numbers.readUInt32BE(0), numbers.readUInt32BE(4)];
      head = { id, textBytes, allBytes: textBytes + numbers.readUInt32BE(8) };
      const limit = limitOf(id);
      if (limit === undefined) throw new FrameError('sent something that was not asked for');
      if (head.allBytes > limit) throw new FrameError(`sent ${head.allBytes} bytes where ${limit} are allowed`);
    }
  }
}
