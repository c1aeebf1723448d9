import "./sources.css";
import type { JSX } from "preact";
import type { Page, PageProps } from "../frame/page";
import { text as frame } from "../frame/text";
import { useData } from "../frame/useData";
import { formatClockSeconds, formatCount } from "../text/format";
import { agentLabel } from "../text/labels";
import { language } from "../text/language";
import { Badge } from "../ui/Badge";
import { Blank } from "../ui/Blank";
import { CopyButton } from "../ui/CopyButton";
import { Icon } from "../ui/Icon";
import { Loaded } from "../ui/Loaded";
import { Notice } from "../ui/Notice";
import { Card } from "../ui/Panel";
import { Stat, Stats } from "../ui/Stat";
import { AgentTable, STATUS_TONES } from "./AgentTable";
import type { Problem, Report } from "./report";
import { Snippets } from "./Snippets";
import { text } from "./text";

const LEVEL_TONES = { fail: "error", warn: "warning", info: "accent" } as const;
const BYTE_UNITS = ["kilobyte", "megabyte", "gigabyte", "terabyte"];
const INTAKE = ["spooled_hooks", "dropped", "rejected_otlp_requests", "skipped_lines"] as const;

function formatBytes(bytes: number): string {
  const power = Math.min(Math.max(Math.floor(Math.log10(bytes) / 3), 1), BYTE_UNITS.length);
  const unit = BYTE_UNITS[power - 1];
  const options = { style: "unit", unit, maximumSignificantDigits: 3 } as const;
  return (bytes / 1000 ** power).toLocaleString(language, options);
}

function Summary({ report }: { report: Report }): JSX.Element {
  const { status, daemon, store, disk, intake } = report;
  const checked = text.checkedAt(formatClockSeconds(Date.parse(report.checked_at)));
  const free = disk.free_bytes === undefined ? undefined : text.free(formatBytes(disk.free_bytes));
  return (
    <section class="panel sources-summary" aria-label={text.status}>
      <Stats>
        <Stat label={text.status} tone={STATUS_TONES[status]} note={checked}>
          {text.statuses[status]}
        </Stat>
        <Stat label={text.daemon} note={daemon.data_dir}>
          {daemon.version}
        </Stat>
        <Stat
          label={text.store}
          tone={store.ready ? undefined : "error"}
          note={store.engine_reason}
        >
          {store.engine === "greptime" ? "GreptimeDB" : text.builtIn}
        </Stat>
        <Stat label={text.disk} note={free}>
          {disk.data_bytes === undefined ? "–" : formatBytes(disk.data_bytes)}
        </Stat>
      </Stats>
      <Stats small>
        {INTAKE.map((name) => (
          <Stat key={name} label={text.intake[name]} tone={intake[name] ? "warning" : undefined}>
            {formatCount(intake[name] ?? 0)}
          </Stat>
        ))}
      </Stats>
    </section>
  );
}

function ProblemEntry({ level, agent, message, fix, advice }: Problem): JSX.Element {
  return (
    <li>
      <Badge tone={LEVEL_TONES[level]}>{text.levels[level]}</Badge>
      <div lang="en">
        <p>
          {agent && <strong>{agentLabel(agent)}: </strong>}
          {message}
        </p>
        {fix && <pre class="sources-code">{fix}</pre>}
        {advice && <p class="muted">{advice}</p>}
      </div>
      {fix && <CopyButton value={fix} />}
    </li>
  );
}

function Checked({ report, recheck }: { report: Report; recheck: () => void }): JSX.Element {
  const found = report.agents.filter((agent) => agent.found);
  const absent = report.agents.filter((agent) => !agent.found);
  const again = (
    <button type="button" class="button" onClick={recheck}>
      <Icon name="loop" />
      {text.checkAgain}
    </button>
  );
  return (
    <>
      <Summary report={report} />
      {report.problems.length > 0 && (
        <Card title={text.problems} note={text.problemsNote}>
          <ul class="sources-problems">
            {report.problems.map((problem, index) => (
              <ProblemEntry key={index} {...problem} />
            ))}
          </ul>
        </Card>
      )}
      <Card title={text.found} controls={again}>
        {found.length > 0 ? <AgentTable agents={found} found /> : <Blank>{text.noAgents}</Blank>}
      </Card>
      <Snippets />
      {absent.length > 0 && (
        <Card title={text.notFound}>
          <AgentTable agents={absent} found={false} />
        </Card>
      )}
    </>
  );
}

function Sources({ health }: PageProps): JSX.Element {
  const data = useData<Report>("/api/doctor");
  return (
    <>
      {health.status?.demo && <Notice tone="warning">{frame.notices.demoSources}</Notice>}
      <Loaded data={data}>{(report) => <Checked report={report} recheck={data.reload} />}</Loaded>
    </>
  );
}

export const page: Page = { id: "sources", opensGroup: true, filters: [], Content: Sources };
