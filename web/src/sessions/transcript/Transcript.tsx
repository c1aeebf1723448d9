import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { useData } from "../../frame/useData";
import { Blank } from "../../ui/Blank";
import { Icon } from "../../ui/Icon";
import { named, type Step, type Story } from "../api";
import { Blocks } from "../Blocks";
import { hasFailed, stepAt, toggled } from "../facts";
import { useKeys } from "../../base/useKeys";
import { text } from "../text";
import { CallChart } from "./CallChart";
import { arrange, keysAbove, narrow, stepKey, type Chip, type Row } from "./rows";
import { guessHeight, RowView } from "./RowView";
import { Toolbar } from "./Toolbar";

/** A session with more steps opens at its newest. */
const STEPS_FROM_START = 500;
const AT_END_PX = 30;
/** How much of what precedes a step is left in view above it. */
const LEAD_IN_PX = 66;

/** A new object for each jump, even to the same step. */
export interface Target {
  step: Step;
  at: string;
  /** What was searched for. */
  term?: string;
}

interface TranscriptProps {
  story: Story;
  target?: Target;
  jump: (step?: Step) => void;
}

/** Where to scroll once the rows are drawn. */
interface Place {
  key: string;
}

function useMatches({ session }: Story, term: string): ReadonlySet<string> {
  const path = term === "" ? undefined : "/api/session/matches";
  const parameters = { ...named(session), q: term };
  const { value, loading } = useData<{ steps: string[] }>(path, { parameters, live: session.live });
  return useMemo(() => new Set(loading ? [] : value?.steps), [value, loading]);
}

/** The position of the row at the top of the view. */
function topRow(scroller: HTMLElement): number {
  const { top } = scroller.getBoundingClientRect();
  const drawn = [...scroller.querySelectorAll<HTMLElement>("[data-row]")];
  return Number(drawn.find((row) => row.getBoundingClientRect().bottom > top)?.dataset.row ?? 0);
}

export function Transcript({ story, target, jump }: TranscriptProps): JSX.Element {
  const { steps, threads, session } = story;
  const [chips, setChips] = useState<ReadonlySet<Chip>>(new Set());
  const [typed, setTyped] = useState("");
  const [open, setOpen] = useState<ReadonlySet<string>>(new Set());
  const [place, setPlace] = useState<Place>();
  const term = typed.trim();
  const matches = useMatches(story, term);
  const isNarrowed = chips.size > 0 || term !== "";
  const rows = useMemo(
    () => (isNarrowed ? narrow(steps, { chips, term, matches }) : arrange(steps, threads, open)),
    [steps, threads, isNarrowed, chips, term, matches, open],
  );

  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const reading = useRef<(ms: number) => void>();
  const [opensAtEnd] = useState(
    !target && (session.live || story.preview === true || steps.length > STEPS_FROM_START),
  );
  const sticksToEnd = useRef(opensAtEnd);

  const shown = useRef<Target>();
  useLayoutEffect(() => {
    if (!target || target === shown.current) return;
    shown.current = target;
    const key = stepKey(target.step);
    const isProse = target.step.type === "prompt" || target.step.type === "reply";
    const opens = !isProse || target.term ? [key] : [];
    if (!rows.some((row) => row.key === key)) {
      setChips(new Set());
      setTyped("");
      opens.push(...keysAbove(target.step, steps, threads));
    }
    setOpen(new Set([...open, ...opens]));
    setPlace({ key });
  }, [target, rows, steps, threads, open]);

  useLayoutEffect(() => {
    const row = scroller.current?.querySelector<HTMLElement>("[aria-current]");
    if (!row || !scroller.current) return;
    sticksToEnd.current = false;
    scroller.current.scrollTop = row.offsetTop - LEAD_IN_PX;
    scroller.current.scrollIntoView({ block: "nearest" });
  }, [place]);

  useLayoutEffect(() => {
    const follow = (): void => {
      if (sticksToEnd.current) scroller.current?.scrollTo(0, scroller.current.scrollHeight);
    };
    const observer = new ResizeObserver(follow);
    if (content.current) observer.observe(content.current);
    follow();
    return () => observer.disconnect();
  }, []);

  const lastTop = useRef(0);
  const lastRead = useRef<Row>();
  function onScroll({ currentTarget: box }: { currentTarget: HTMLElement }): void {
    const isAtEnd = box.scrollHeight - box.scrollTop - box.clientHeight < AT_END_PX;
    if (isAtEnd && session.live) sticksToEnd.current = true;
    if (!isAtEnd && box.scrollTop < lastTop.current) sticksToEnd.current = false;
    lastTop.current = box.scrollTop;
    lastRead.current = rows[topRow(box)];
    reading.current?.(lastRead.current?.step.ts ?? 0);
  }

  // When the whole session replaces its preview, a reader who has scrolled keeps the place.
  useLayoutEffect(() => {
    if (lastRead.current && !sticksToEnd.current) setPlace({ key: lastRead.current.key });
  }, [story.preview]);

  function scrollToEdge(toEnd: boolean): void {
    sticksToEnd.current = toEnd;
    setPlace(undefined);
    scroller.current?.scrollTo(0, toEnd ? scroller.current.scrollHeight : 0);
  }

  const placed = place ? rows.findIndex(({ key }) => key === place.key) : -1;
  function seek(direction: 1 | -1, isWanted: (step: Step) => boolean): void {
    const box = scroller.current;
    if (!box) return;
    const marked = box.querySelector<HTMLElement>("[aria-current]")?.offsetTop ?? -1;
    const isInView = marked >= box.scrollTop && marked < box.scrollTop + box.clientHeight;
    let at = (isInView ? placed : topRow(box)) + direction;
    for (let row; (row = rows[at]) && (row.is === "thread" || !isWanted(row.step));)
      at += direction;
    const key = rows[at]?.key;
    if (key) setPlace({ key });
  }
  const isPrompt = (step: Step): boolean => step.type === "prompt";
  useKeys({ j: () => seek(1, isPrompt), k: () => seek(-1, isPrompt), e: () => seek(1, hasFailed) });

  function draw(row: Row, position: number): JSX.Element {
    const onToggle = (): void => {
      sticksToEnd.current = false;
      setOpen(toggled(open, row.key));
    };
    return (
      <div
        key={row.key}
        class="sessions-row"
        data-row={position}
        data-type={row.is === "thread" ? "thread" : row.step.type}
        data-failed={row.is !== "thread" && hasFailed(row.step)}
        data-nested={row.depth > 0}
        aria-current={position === placed ? "true" : undefined}
        style={{ marginLeft: `${row.depth * 16}px` }}
      >
        <RowView
          {...{ row, story, isNarrowed, onToggle }}
          isOpen={open.has(row.key)}
          term={term || (row.step.id === target?.step.id ? (target.term ?? "") : "")}
        />
      </div>
    );
  }

  const start = opensAtEnd && !isNarrowed ? rows.length - 1 : 0;
  return (
    <div class="sessions-transcript">
      <CallChart story={story} reading={reading} onPick={(ms) => jump(stepAt(steps, ms))} />
      <Toolbar
        steps={story.preview ? [] : steps}
        chips={chips}
        term={typed}
        onChip={(chip) => {
          setChips(toggled(chips, chip));
          scrollToEdge(false);
        }}
        onTerm={(next) => {
          setTyped(next);
          scrollToEdge(false);
        }}
      />
      <div
        ref={scroller}
        class="sessions-scroll sessions-steps"
        role="region"
        aria-label={text.views.transcript}
        tabIndex={0}
        onScroll={onScroll}
      >
        <div ref={content}>
          <Blocks {...{ rows, scroller, guessHeight, draw }} pinned={placed < 0 ? start : placed} />
          {rows.length === 0 && <Blank>{isNarrowed ? text.noSteps : text.noText}</Blank>}
        </div>
      </div>
      {rows.length > 40 && (
        <div class="sessions-edges">
          {([false, true] as const).map((toEnd) => (
            <button
              key={toEnd}
              type="button"
              class="button quiet"
              aria-label={toEnd ? text.toEnd : text.toStart}
              title={toEnd ? text.toEnd : text.toStart}
              onClick={() => scrollToEdge(toEnd)}
            >
              <Icon name={toEnd ? "descending" : "ascending"} />
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
