/** All that is stored of one step, fetched when it is opened. */
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { getJson, urlOf } from "../../api/client";
import { useLoad, type Data } from "../../frame/useData";
import { common } from "../../text/common";
import { formatCount } from "../../text/format";
import { named, type Session, type Step, type WholeStep } from "../api";
import { Marked } from "../Marked";
import { text } from "../text";
import { Diff } from "./Diff";

/** Escapes for colour and the cursor, which tools print for a terminal. */
// eslint-disable-next-line no-control-regex -- the escape character is what it looks for
const TERMINAL_CODES = /\u001b\[[0-9;?]*[A-Za-z]/g;

interface StepDetailsProps {
  session: Session;
  step: Step;
  term: string;
}

/** Loads nothing unless it is `needed`. */
export function useWholeStep(session: Session, step: Step, needed: boolean): Data<WholeStep> {
  const url = urlOf("/api/session/step", { ...named(session), step: step.id });
  const load = async (signal: AbortSignal): Promise<WholeStep> => {
    const { steps } = await getJson<{ steps: WholeStep[] }>(url, signal);
    return steps.find(({ id, type }) => id === step.id && type === step.type) ?? step;
  };
  return useLoad(needed ? `${url} ${step.outcome ?? ""}` : undefined, load, false);
}

/** A tool's input as a line for each member, with its strings as they read. */
function readable(input: string): string {
  try {
    const members: unknown = JSON.parse(input);
    if (typeof members !== "object" || members === null || Array.isArray(members)) return input;
    return Object.entries(members)
      .map(
        ([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`,
      )
      .join("\n");
  } catch {
    return input;
  }
}

/** Text in a box of limited height, scrolled to the first occurrence of `term`. */
function Output({ children, term }: { children: string; term: string }): JSX.Element {
  const box = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    const found = box.current?.querySelector("mark");
    if (found) box.current?.scrollTo(0, found.offsetTop - box.current.clientHeight / 3);
  }, [children, term]);
  return (
    <pre ref={box} class="sessions-output" tabIndex={0}>
      <Marked term={term}>{children.replace(TERMINAL_CODES, "").trimEnd()}</Marked>
    </pre>
  );
}

function ToolDetails(props: { whole: WholeStep; cwd: string; term: string }): JSX.Element {
  const { whole, cwd, term } = props;
  const { command, input = "", result = "", patch, result_bytes = 0 } = whole;
  const request = command === undefined ? readable(input) : `$ ${command}`;
  const isCut = result !== "" && result_bytes > new TextEncoder().encode(result).length * 1.1;
  const showsResult = result.trim() !== "" && !(patch && whole.outcome === "ok");
  return (
    <>
      {patch && <Diff patch={patch} cwd={cwd} />}
      {!patch && request && (
        <pre class="sessions-request">
          <Marked term={term}>{request}</Marked>
        </pre>
      )}
      {showsResult && <Output term={term}>{result}</Output>}
      {showsResult && isCut && <p>{text.resultCut(formatCount(result_bytes))}</p>}
      {!patch && !showsResult && <p>{text.noResult}</p>}
    </>
  );
}

export function StepDetails({ session, step, term }: StepDetailsProps): JSX.Element {
  const isTool = step.type === "tool" || step.type === "script";
  const whole = useWholeStep(session, step, isTool || step.cut === true);
  return (
    <div class="sessions-details">
      {!isTool && <Output term={term}>{(whole.value ?? step).text.trim()}</Output>}
      {isTool && whole.value && <ToolDetails whole={whole.value} cwd={session.cwd} term={term} />}
      {isTool && !whole.value && whole.loading && <p>{common.loading}</p>}
      {whole.error !== undefined && <p role="alert">{whole.error}</p>}
    </div>
  );
}
