/** Follows the event stream for one session, or for all. Names and costs come from the store. */
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { Address } from "../../frame/address";
import { useEvents, type AgentEvent } from "../../frame/events";
import { useData } from "../../frame/useData";
import { sessionLabel } from "../../text/labels";
import { Cost } from "../../ui/Cost";
import type { Session, SessionList, Story } from "../api";
import { useAnomalies } from "../insights/Anomalies";
import { openHref } from "../links";
import { text } from "../text";
import { actorId, actorsOf, cuesOfStory, happeningOfEvent } from "./cues";
import { Scene, type Actor } from "./scene";
import { Stage } from "./Stage";
import { useRedraw } from "./useRedraw";

const ANOMALIES_EVERY_MS = 10_000;
const LONG_AGO = -1e9;
const LATEST = { flat: 1, limit: 50 };

const clock = (): number => performance.now();

function mainActor(session: string): Actor {
  return { id: actorId(session), parent: "", session, label: text.mainAgent };
}

function subagentOf(main: Actor, { agent_id, agent_type }: AgentEvent): Actor | undefined {
  if (typeof agent_id !== "string" || agent_id === "") return undefined;
  const label = typeof agent_type === "string" && agent_type !== "" ? agent_type : text.subagent;
  return { id: actorId(main.session, agent_id), parent: main.id, session: main.session, label };
}

function sceneSoFar(story?: Story): Scene {
  const scene = new Scene();
  for (const cue of story ? cuesOfStory(story) : []) scene.play(cue, LONG_AGO);
  return scene;
}

function nameSessions(scene: Scene, sessions: readonly Session[]): void {
  for (const { session_id, live, state, title, cost_usd } of sessions) {
    const actor = mainActor(session_id);
    if (live && !scene.agents.has(actor.id)) {
      scene.play({ is: "state", state: state === "waiting" ? state : "thinking", actor }, 0);
    }
    const agent = scene.agents.get(actor.id);
    if (agent) Object.assign(agent, { label: sessionLabel(title), dollars: cost_usd ?? undefined });
  }
}

function nameThreads(scene: Scene, story: Story): void {
  actorsOf(story).forEach((actor, thread) => {
    const agent = scene.agents.get(actor.id);
    const dollars = story.threads[thread]?.cost_usd ?? undefined;
    if (agent) Object.assign(agent, actor, { dollars });
  });
}

function TotalCost({ sessions }: { sessions: readonly Session[] }): JSX.Element {
  if (sessions.length === 0) return <>–</>;
  const costs = sessions.flatMap(({ cost_usd }) => cost_usd ?? []);
  const unpriced = sessions.reduce((sum, session) => sum + session.unpriced_calls, 0);
  return (
    <Cost dollars={costs.length > 0 ? costs.reduce((a, b) => a + b) : null} unpriced={unpriced} />
  );
}

export function LiveCanvas({ address, story }: { address: Address; story?: Story }): JSX.Element {
  const [scene] = useState(() => sceneSoFar(story));
  const redraw = useRedraw();
  const only = story?.session.session_id;
  const latest = useData<SessionList>(story ? undefined : "/api/sessions", { parameters: LATEST });
  const listed = latest.value?.sessions;
  const { value: anomalies = [], reload } = useAnomalies(only);

  useEffect(() => {
    const timer = setInterval(() => document.hidden || reload(), ANOMALIES_EVERY_MS);
    return () => clearInterval(timer);
  }, [reload]);
  useLayoutEffect(() => {
    if (story) nameThreads(scene, story);
    else nameSessions(scene, listed ?? []);
    redraw();
  }, [scene, story, listed, redraw]);
  useEvents((event) => {
    const session = event.session_id;
    const happening = happeningOfEvent(event);
    if (typeof session !== "string" || !happening || session !== (only ?? session)) return;
    const main = mainActor(session);
    const subagent = subagentOf(main, event);
    if (subagent) scene.enter(main);
    scene.play({ ...happening, actor: subagent ?? main }, clock());
    redraw();
  });

  const isShown = ({ session_id }: { session_id: string }): boolean =>
    scene.agents.has(actorId(session_id));
  return (
    <Stage
      title={`${text.live}: ${story ? sessionLabel(story.session.title) : text.allSessions}`}
      scene={scene}
      now={clock}
      isLive
      cost={<TotalCost sessions={story ? [story.session] : (listed ?? []).filter(isShown)} />}
      anomalies={anomalies.filter(isShown)}
      hrefOf={({ session }) => openHref(address, session)}
    />
  );
}
