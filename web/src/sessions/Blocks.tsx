/**
 * A long list of rows of any height. Only the blocks near the view are drawn; the others are
 * empty boxes, as tall as they were or are guessed to be. The browser's scroll anchoring hides
 * the difference when one is filled.
 */
import type { ComponentChildren, JSX, RefObject } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";

const BLOCK_ROWS = 30;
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

  useEffect(() => {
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
  const blocks = useMemo(
    () =>
      Array.from({ length: Math.ceil(rows.length / BLOCK_ROWS) }, (_, index) => {
        const members = rows.slice(index * BLOCK_ROWS, (index + 1) * BLOCK_ROWS);
        return { members, guess: members.reduce((sum, row) => sum + guessHeight(row), 0) };
      }),
    [rows, guessHeight],
  );
  const pinnedBlock = Math.floor(pinned / BLOCK_ROWS);
  return (
    <>
      {blocks.map(({ members, guess }, index) => (
        <Block
          key={index}
          scroller={scroller}
          isPinned={Math.abs(index - pinnedBlock) <= 1}
          guess={guess}
          draw={() => members.map((row, at) => draw(row, index * BLOCK_ROWS + at))}
        />
      ))}
    </>
  );
}
