/** A promise with the means to settle it. */
export function deferred<T>(): { promise: Promise<T>; resolve(value: T): void; reject(error: Error): void } {
  let resolve!: (value: T) => void;
  let reject!: (error: Error) => void;
  const promise = new Promise<T>((...settlers) => {
    [resolve, reject] = settlers;
  });
  // Teardown rejects every open call, also those that nobody awaits.
  promise.catch(() => {});
  return { promise, resolve, reject };
}
