import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { useGrowing } from "../base/useGrowing";
import { useSettled } from "../base/useSettled";
import { formatAddress, onPage, withOptions, type Address } from "../frame/address";
import { replaceOptions } from "../frame/navigation";
import { NoData } from "../frame/NoData";
import type { Page, PageProps } from "../frame/page";
import { useData } from "../frame/useData";
import { formatAgo } from "../text/format";
import { Icon } from "../ui/Icon";
import { Loaded } from "../ui/Loaded";
import { Segmented } from "../ui/Segmented";
import { Tabs } from "../ui/Tabs";
import { Blame } from "./blame/Blame";
import { Commits } from "./blame/Commits";
import { text as blameText } from "./blame/text";
import { filesOf, type EditedFile, type FilesReply } from "./edits";
import "./files.css";
import { History } from "./History";
import { text } from "./text";

const PAGE_FILES = 60;
const SCREEN_FILES = 20;

function FileName({ name }: { name: string }): JSX.Element {
  const cut = name.search(/[^\\/]*$/);
  return (
    <span class="files-name">
      <bdi class="muted one-line">{name.slice(0, cut)}</bdi>
      <bdi class="one-line">{name.slice(cut)}</bdi>
    </span>
  );
}

function List(props: { files: EditedFile[]; open?: string; address: Address }): JSX.Element {
  const { files, open, address } = props;
  const [shown, setShown] = useState(PAGE_FILES);
  const listed = files.slice(0, shown);
  const [drawn, list] = useGrowing<HTMLUListElement>(listed.length, SCREEN_FILES);
  return (
    <>
      <ul ref={list} class="rows">
        {listed.slice(0, drawn).map(({ path, name, project, edits, sessions, last_ms }) => (
          <li key={path}>
            <a
              class="files-row"
              title={path}
              href={formatAddress(withOptions(address, { path }))}
              aria-current={path === open || undefined}
            >
              <FileName name={name} />
              <span class="facts">
                {project && <bdi class="facts-project">{project}</bdi>}
                <span>{text.edits(edits)}</span>
                <span>{text.sessions(sessions)}</span>
              </span>
              <span class="facts">{formatAgo(last_ms)}</span>
            </a>
          </li>
        ))}
      </ul>
      {files.length > shown && drawn >= shown && (
        <p class="files-note">
          <button type="button" class="button" onClick={() => setShown(shown + PAGE_FILES)}>
            {text.more}
          </button>
        </p>
      )}
    </>
  );
}

function FilesPage(props: PageProps): JSX.Element {
  const { address, filter, hasHistory } = props;
  const { q = "", path: chosen = "" } = address.options;
  // The address lags the keyboard, so it leads the field only while the field is not in use.
  const [typed, setTyped] = useState(q);
  useEffect(() => {
    if (!document.activeElement?.matches(".files input")) setTyped(q);
  }, [q]);
  const part = useSettled(typed.trim());
  const data = useData<FilesReply>("/api/overview/files", { filter, parameters: { q: part } });
  const files = useMemo(() => (data.value ? filesOf(data.value, part) : []), [data.value, part]);
  // Until the reader chooses, the first file is open, and stays so while agents edit others.
  const first = useRef<string>();
  if (!files.some((file) => file.path === first.current)) first.current = files[0]?.path;
  const path = chosen || first.current;
  const showsLines = address.options.view === "lines";
  const counted = data.value?.rows.reduce((sum, { edits }) => sum + edits, 0);

  if (hasHistory === false && counted === 0 && !typed && !part) {
    return (
      <div class="panel">
        <NoData {...props} />
      </div>
    );
  }
  return (
    <div class="files" data-chosen={chosen !== ""}>
      <section class="panel" aria-label={text.list} aria-busy={data.loading}>
        <div class="panel-head">
          <input
            type="search"
            class="input"
            aria-label={text.search}
            placeholder={text.search}
            value={typed}
            onInput={({ currentTarget: { value } }) => {
              setTyped(value);
              replaceOptions({ q: value, path: "" });
            }}
          />
        </div>
        <div class="files-scroll panel-body">
          <Loaded
            data={data}
            isEmpty={() => files.length === 0}
            empty={part ? text.noMatch : text.none}
          >
            {({ limit }) => (
              <>
                <List files={files} open={path} address={address} />
                {counted === limit && <p class="files-note">{text.partial(limit)}</p>}
              </>
            )}
          </Loaded>
        </div>
      </section>
      {path && (
        <section class="panel" aria-label={showsLines ? blameText.lines : text.history}>
          <div class="panel-head">
            <a
              class="button quiet files-back"
              aria-label={text.back}
              href={formatAddress(withOptions(address, { path: "" }))}
            >
              <Icon name="left" />
            </a>
            <h2 title={path}>
              <FileName name={files.find((file) => file.path === path)?.name ?? path} />
            </h2>
            <Segmented
              label={blameText.view}
              value={showsLines ? "lines" : ""}
              choices={[
                { value: "", label: blameText.edits },
                { value: "lines", label: blameText.byLine },
              ]}
              onChange={(view) => replaceOptions({ view })}
            />
          </div>
          {showsLines ? (
            <Blame key={path} {...{ path, address }} />
          ) : (
            <History key={path} {...props} path={path} />
          )}
        </section>
      )}
    </div>
  );
}

function Content(props: PageProps): JSX.Element {
  const tab = props.address.tab === "commits" ? "commits" : "";
  const tabs = [
    { id: "", label: text.list },
    { id: "commits", label: blameText.commits },
  ].map((each) => ({ ...each, href: formatAddress(onPage(props.address, "files", each.id)) }));
  return (
    <div class="files-page">
      <Tabs label={blameText.tabs} value={tab} tabs={tabs} />
      {tab === "commits" ? <Commits {...props} /> : <FilesPage {...props} />}
    </div>
  );
}

export const page: Page = {
  id: "files",
  filters: ["range", "project", "agent"],
  fillsWindow: true,
  Content,
};
