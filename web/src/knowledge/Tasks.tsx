/** Plans and tasks. */
import type { JSX } from "preact";
import { oneOf } from "../base/choices";
import type { Address } from "../frame/address";
import { setOptions } from "../frame/navigation";
import { Markdown } from "../sessions/transcript/Markdown";
import { common } from "../text/common";
import { formatClock, formatCost } from "../text/format";
import { Loaded } from "../ui/Loaded";
import { Select } from "../ui/Select";
import { Evidence, type Seen } from "./Evidence";
import { useListing, useOperation } from "./operations";
import {
  Action,
  Fact,
  ItemLink,
  ListingPanel,
  projectColumn,
  SessionLink,
  When,
  Word,
  wordOf,
  type TabProps,
} from "./parts";
import { text } from "./text";

const words = text.work;
const STATUSES = ["open", "in_progress", "done", "dropped"] as const;

interface Task {
  id: string;
  project: string;
  title: string;
  status: string;
  ready: boolean;
  holder: string | null;
  lease_until: string | null;
  updated: string;
}

interface WholeTask extends Task {
  body: string;
  evidence: Seen | null;
  blocked_by: string[];
  earlier_work: { session: string; agent: string; ended: string; ending: string }[];
}

interface Plan {
  slug: string;
  project: string;
  title: string;
  status: string | null;
  step_count: number;
  done: number;
  claimable: number;
  in_flight: number;
  updated: string;
  spent: { cost_usd: number | null } | null;
}

function TaskState({ task }: { task: Task }): JSX.Element {
  const open = task.ready ? "ready" : "blocked";
  return <Word of={task.status === "open" ? open : task.status} />;
}

function Holder({ task, address }: { task: Task; address: Address }): JSX.Element | null {
  if (!task.holder || !task.lease_until) return null;
  return (
    <>
      <SessionLink address={address} session={task.holder} />{" "}
      <span class="muted">{words.until(formatClock(Date.parse(task.lease_until)))}</span>
    </>
  );
}

function Blocker({ id }: { id: string }): JSX.Element {
  return (
    <div>
      <bdi>{useOperation<Task>("task_read", { ref: id }).value?.title}</bdi>
    </div>
  );
}

function TaskDetail({ id, address }: { id: string; address: Address }): JSX.Element {
  return (
    <Loaded data={useOperation<WholeTask>("task_read", { ref: id })}>
      {(task) => (
        <div class="knowledge-detail">
          <Markdown source={task.body || task.title} />
          <dl class="knowledge-facts">
            <Fact label={words.blockedBy}>
              {task.blocked_by.map((other) => (
                <Blocker key={other} id={other} />
              ))}
            </Fact>
            <Fact label={words.heldBefore}>
              {task.earlier_work.map(({ session, agent, ended, ending }) => (
                <div key={ended}>
                  <SessionLink {...{ address, session, agent }} /> {wordOf(ending)}{" "}
                  <When at={ended} />
                </div>
              ))}
            </Fact>
            <Evidence seen={task.evidence} />
            <Fact label="ID">
              <code>{id}</code>
            </Fact>
          </dl>
          {task.holder && (
            <div class="controls">
              <Action
                label={words.release}
                operation="task"
                parameters={{ action: "release", id }}
              />
            </div>
          )}
        </div>
      )}
    </Loaded>
  );
}

function PlanDetail({ plan, address }: { plan: Plan; address: Address }): JSX.Element {
  const named = { ref: plan.slug, project: plan.project };
  const data = useOperation<{ notes: { id: string; name: string }[]; steps: Task[] }>(
    "plan",
    named,
  );
  return (
    <Loaded data={data}>
      {({ notes, steps }) => (
        <div class="knowledge-detail">
          <dl class="knowledge-facts">
            <Fact label={text.memories.notes}>
              {notes.map((note) => (
                <div key={note.id}>
                  <ItemLink {...{ address, ...note }} />
                </div>
              ))}
            </Fact>
            <Fact label={words.steps}>
              {steps.map((task) => (
                <div key={task.id}>
                  <TaskState task={task} /> <bdi>{task.title}</bdi>{" "}
                  <Holder {...{ task, address }} />{" "}
                  {task.holder && (
                    <Action
                      label={words.release}
                      operation="task"
                      parameters={{ action: "release", id: task.id }}
                    />
                  )}
                </div>
              ))}
            </Fact>
          </dl>
          {(plan.status === "draft" || plan.status === "presented") && (
            <div class="controls">
              <Action label={words.approve} operation="plan_approve" parameters={named} primary />
            </div>
          )}
        </div>
      )}
    </Loaded>
  );
}

export function Tasks({ address, project }: TabProps): JSX.Element {
  const status = oneOf(STATUSES, address.options.status) ?? "";
  const choices = ["", ...STATUSES].map((value) => ({ value, label: wordOf(value || "all") }));
  return (
    <>
      <ListingPanel<Plan>
        title={words.plans}
        empty={words.noPlans}
        listing={useListing("plans", { project })}
        rowKey={(plan) => `${plan.project}/${plan.slug}`}
        columns={[
          { label: text.name, kind: "text", cell: ({ title, slug }) => <bdi>{title || slug}</bdi> },
          { label: text.status, cell: (plan) => plan.status && <Word of={plan.status} /> },
          {
            label: words.steps,
            cell: (plan) =>
              words.progress(plan.done, plan.step_count, plan.claimable, plan.in_flight),
          },
          projectColumn(project),
          {
            label: common.figures.cost,
            kind: "figure",
            cell: ({ spent }) => formatCost(spent?.cost_usd ?? null),
          },
        ]}
        expand={(plan) => <PlanDetail {...{ plan, address }} />}
      />
      <ListingPanel<Task>
        title={words.tasks}
        empty={words.noTasks}
        listing={useListing("tasks", { project, status })}
        rowKey={({ id }) => id}
        controls={
          <Select
            label={text.status}
            value={status}
            choices={choices}
            onChange={(status) => setOptions({ status })}
          />
        }
        columns={[
          { label: text.name, kind: "text", cell: ({ title }) => <bdi>{title}</bdi> },
          { label: text.status, cell: (task) => <TaskState task={task} /> },
          { label: words.holder, cell: (task) => <Holder {...{ task, address }} /> },
          projectColumn(project),
          { label: text.memories.updated, cell: ({ updated }) => <When at={updated} /> },
        ]}
        expand={({ id }) => <TaskDetail {...{ id, address }} />}
      />
    </>
  );
}
