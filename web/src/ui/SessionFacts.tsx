import type { ComponentChildren, JSX } from "preact";
import { agentLabel } from "../text/labels";
import { Icon } from "./Icon";

interface SessionFactsProps {
  project: string;
  branch?: string | null;
  agent: string;
  children?: ComponentChildren;
}

/** One quiet line under a session's title. */
export function SessionFacts({ project, branch, agent, children }: SessionFactsProps): JSX.Element {
  return (
    <span class="facts">
      {project && <bdi class="facts-project">{project}</bdi>}
      {branch && (
        <bdi class="facts-branch">
          <Icon name="branch" />
          {branch}
        </bdi>
      )}
      <span>{agentLabel(agent)}</span>
      {children}
    </span>
  );
}
