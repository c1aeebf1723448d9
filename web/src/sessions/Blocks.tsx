/**
 * A long list of rows of any height. Only the blocks near the view are drawn; the others are
 * empty boxes, as tall as they were or are guessed to be. The browser's scroll anchoring hides
 * the difference when one is filled. Blocks are in turn grouped into larger ones, so that there
 * are few boxes.
 */
import type { ComponentChildren, JSX, RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

const BLOCK_ROWS = 20;
const GROUP_ROWS = 25 * BLOCK_ROWS;
const MARGIN = "900px 0px";

interface BlocksProps<T> {
  rows: readonly T[];
  scroller: RefObject<HTMLElement>;
  /** A row that is drawn, with its neighbours, wherever the view is. */
  pinned: number;
  guessHeight: (row: T) => number;
  draw: (row: T, position: number) => ComponentChildren;
}

interface BlockProps {
  scroller: RefObject<HTMLElement>;
  isPinned: boolean;
  guess: number;
  draw: () => ComponentChildren;
}

function Block({ scroller, isPinned, guess, draw }: BlockProps): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  const [isNear, setNear] = useState(false);
  const left = useRef<{ guess: number; height: number }>();
  const latestGuess = useRef(guess);
  latestGuess.current = guess;

  useLayoutEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => {
        const entry = entries.at(-1);
        if (!entry) return;
        if (entry.target.hasChildNodes()) {
          left.current = { guess: latestGuess.current, height: entry.boundingClientRect.height };
        }
        setNear(entry.isIntersecting || entry.target.contains(document.activeElement));
      },
      { root: scroller.current, rootMargin: MARGIN },
    );
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, [scroller]);

  if (isNear || isPinned) return <div ref={box}>{draw()}</div>;
  const height = left.current?.guess === guess ? left.current.height : guess;
  return <div ref={box} class="sessions-unseen" style={{ height: `${height}px` }} />;
}

export function Blocks<T>(props: BlocksProps<T>): JSX.Element {
  const { rows, scroller, pinned, guessHeight, draw } = props;
  const guessedTops = useMemo(() => {
    const tops = [0];
    for (const row of rows) tops.push((tops.at(-1) ?? 0) + guessHeight(row));
    return tops;
  }, [rows, guessHeight]);
  const pinnedStart = pinned - (pinned % BLOCK_ROWS);

  /** The rows from `start` up to `end`, in blocks of `size`. */
  function blocksOf(start: number, end: number, size: number): JSX.Element[] {
    return Array.from({ length: Math.ceil((end - start) / size) }, (_, index) => {
      const from = start + index * size;
      const to = Math.min(from + size, end);
      return (
        <Block
          key={from}
          scroller={scroller}
          isPinned={from <= pinnedStart + BLOCK_ROWS && to > pinnedStart - BLOCK_ROWS}
          guess={(guessedTops[to] ?? 0) - (guessedTops[from] ?? 0)}
          draw={() =>
            size === GROUP_ROWS
              ? blocksOf(from, to, BLOCK_ROWS)
              : rows.slice(from, to).map((row, at) => draw(row, from + at))
          }
        />
      );
    });
  }
  return <>{blocksOf(0, rows.length, GROUP_ROWS)}</>;
}
