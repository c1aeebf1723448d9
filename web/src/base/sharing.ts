type Load<T> = (key: string, signal: AbortSignal) => Promise<T>;

interface Shared<T> {
  answer: Promise<T>;
  request: AbortController;
  signals: AbortSignal[];
}

/**
 * Those who ask for one key at the same moment share one load, which is aborted once they all
 * have. Whoever asks later gets a new one, so no answer is older than its question.
 */
export function sharing<T>(load: Load<T>): Load<T> {
  const begun = new Map<string, Shared<T>>();

  function begin(key: string): Shared<T> {
    const request = new AbortController();
    const shared = { answer: load(key, request.signal), request, signals: [] };
    begun.set(key, shared);
    queueMicrotask(() => begun.delete(key));
    return shared;
  }

  return async (key, signal) => {
    signal.throwIfAborted();
    const found = begun.get(key);
    const { answer, request, signals } =
      found?.request.signal.aborted === false ? found : begin(key);
    const leave = (): void => {
      if (signals.every(({ aborted }) => aborted)) request.abort();
    };
    signals.push(signal);
    signal.addEventListener("abort", leave);
    try {
      return await answer;
    } finally {
      signal.removeEventListener("abort", leave);
    }
  };
}
