import "./sql.css";
import type { JSX, TargetedKeyboardEvent } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { setOptions } from "../frame/navigation";
import type { Page, PageProps } from "../frame/page";
import { useData, useLoad } from "../frame/useData";
import { common } from "../text/common";
import { Blank } from "../ui/Blank";
import { Icon } from "../ui/Icon";
import { Notice } from "../ui/Notice";
import { Card } from "../ui/Panel";
import { Prose } from "../ui/Prose";
import { Catalogue } from "./Catalogue";
import { EXAMPLES, previewOf, quoted } from "./examples";
import { runStatement } from "./result";
import { Results } from "./Results";
import { text } from "./text";

const EXAMPLE_NAMES = Object.keys(EXAMPLES) as (keyof typeof EXAMPLES)[];

function ConsoleLink(): JSX.Element | null {
  const { value } = useData<{ url: string; user?: string }>("/api/console", { live: false });
  if (!value) return null;
  return (
    <>
      {value.user && (
        <span class="sql-hint">
          <Prose>{text.consoleLogin}</Prose>
        </span>
      )}
      <a class="button" href={value.url} target="_blank" rel="noreferrer">
        {text.console}
        <Icon name="external" />
      </a>
    </>
  );
}

/** The address keeps the last statement that ran. Following a link fills the editor and runs nothing. */
function Sql({ address, health }: PageProps): JSX.Element {
  const editor = useRef<HTMLTextAreaElement>(null);
  const saved = address.options.q ?? EXAMPLES.models;
  const [typed, setTyped] = useState(saved);
  useEffect(() => setTyped(saved), [saved]);

  const [running, setRunning] = useState<{ sql: string; turn: number }>();
  const key = running && JSON.stringify(running);
  const data = useLoad(key, (signal) => runStatement(running?.sql ?? "", signal), false);

  function run(sql: string): void {
    if (sql.trim() === "") return;
    setTyped(sql);
    setRunning({ sql, turn: performance.now() });
    setOptions({ q: sql });
  }

  function insert(name: string): void {
    const area = editor.current;
    if (!area) return;
    area.setRangeText(quoted(name), area.selectionStart, area.selectionEnd, "end");
    area.focus();
    setTyped(area.value);
  }

  function runOnKeys(event: TargetedKeyboardEvent<HTMLTextAreaElement>): void {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    run(event.currentTarget.value);
  }

  return (
    <div class="sql-page">
      <div class="sql-work">
        <Card
          title={text.statement}
          note={text.readOnly}
          controls={health.status?.engine === "greptime" && <ConsoleLink />}
          padded
        >
          <textarea
            ref={editor}
            class="input sql-editor"
            aria-label={text.statement}
            spellcheck={false}
            autocapitalize="off"
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
            onKeyDown={runOnKeys}
          />
          <div class="controls">
            <button type="button" class="button primary" onClick={() => run(typed)}>
              <Icon name="play" />
              {text.run}
            </button>
            {data.loading ? (
              <button type="button" class="button" onClick={() => setRunning(undefined)}>
                {text.cancel}
              </button>
            ) : (
              <span class="sql-hint">Ctrl+Enter</span>
            )}
            <div class="controls sql-examples" role="group" aria-label={text.examples}>
              {EXAMPLE_NAMES.map((name) => (
                <button key={name} type="button" class="button" onClick={() => run(EXAMPLES[name])}>
                  {text.exampleNames[name]}
                </button>
              ))}
            </div>
          </div>
        </Card>
        {data.error !== undefined && (
          <Notice tone="error" title={text.refused}>
            <samp class="sql-error">{data.error}</samp>
          </Notice>
        )}
        {data.value && <Results result={data.value} busy={data.loading} />}
        {!data.value && data.error === undefined && (
          <Card title={text.result}>
            <Blank>{data.loading ? common.loading : text.notRun}</Blank>
          </Card>
        )}
      </div>
      <Catalogue onPreview={(table) => run(previewOf(table))} onInsert={insert} />
    </div>
  );
}

export const page: Page = { id: "sql", filters: [], Content: Sql };
