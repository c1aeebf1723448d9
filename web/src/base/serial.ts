/**
 * Returns a function that runs `task`, never twice at once. Any number of calls during a run lead
 * to one more run after it, so a slow task neither piles up nor misses the last change.
 * `task` must not reject.
 */
export function serial(task: () => Promise<void>): () => void {
  let running = false;
  let wanted = false;

  async function drain(): Promise<void> {
    running = true;
    while (wanted) {
      wanted = false;
      await task();
    }
    running = false;
  }

  return () => {
    wanted = true;
    if (!running) void drain();
  };
}
