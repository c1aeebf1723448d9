/** What the canvas shows, as it follows from a series of cues. Times are those of its own clock. */

export type AgentState = "idle" | "thinking" | "tool" | "waiting" | "complete" | "error";

export const BUBBLE_MS = 4000;
export const FADE_MS = 3000;
const MOST_BUBBLES = 4;
const MOST_CARDS = 5;
/** Beyond this many agents, those that finished first leave. */
const MOST_AGENTS = 16;
const BUBBLE_CHARACTERS = 160;

/** Who a cue is about. `parent` is empty for a main agent. */
export interface Actor {
  id: string;
  parent: string;
  session: string;
  label: string;
}

export type Happening =
  | { is: "state"; state: AgentState }
  | { is: "say"; speaker: "user" | "agent" | "notice"; text: string; state?: AgentState }
  | { is: "start"; id: string; name: string; text: string }
  | { is: "end"; id: string; failed: boolean; error?: string }
  | { is: "spend"; dollars: number | undefined };

export type Cue = Happening & { actor: Actor };

export interface Agent extends Actor {
  state: AgentState;
  tools: number;
  failures: number;
  /** Undefined until a call has a price. */
  dollars?: number;
  cards: Card[];
  bubble?: Bubble;
}

export interface Card {
  id: string;
  name: string;
  text: string;
  endedAt?: number;
  failed?: boolean;
  error?: string;
}

export interface Bubble {
  speaker: "user" | "agent" | "notice";
  text: string;
  at: number;
}

export class Scene {
  readonly agents = new Map<string, Agent>();
  /** Also of agents that have left. */
  dollars: number | undefined;
  unpriced = 0;

  enter(actor: Actor): Agent {
    const known = this.agents.get(actor.id);
    if (known) return known;
    const finished = [...this.agents.values()].find(({ state }) => state === "complete");
    if (finished && this.agents.size >= MOST_AGENTS) this.agents.delete(finished.id);
    const agent: Agent = { ...actor, state: "idle", tools: 0, failures: 0, cards: [] };
    this.agents.set(actor.id, agent);
    return agent;
  }

  play(cue: Cue, now: number): void {
    if (cue.is === "state" && cue.state === "complete" && !this.agents.has(cue.actor.id)) return;
    const agent = this.enter(cue.actor);
    switch (cue.is) {
      case "state":
        enterState(agent, cue.state, now);
        break;
      case "say":
        this.say(agent, {
          speaker: cue.speaker,
          text: cue.text.slice(0, BUBBLE_CHARACTERS),
          at: now,
        });
        if (cue.state) enterState(agent, cue.state, now);
        break;
      case "start":
        startTool(agent, { id: cue.id, name: cue.name, text: cue.text });
        break;
      case "end":
        endTool(agent, cue, now);
        break;
      case "spend":
        this.spend(agent, cue.dollars);
    }
  }

  /** Removes what has faded. Returns whether anything is still fading. */
  expire(now: number): boolean {
    let isFading = false;
    for (const agent of this.agents.values()) {
      agent.cards = agent.cards.filter(({ endedAt = now }) => now - endedAt < FADE_MS);
      if (agent.bubble && now - agent.bubble.at >= BUBBLE_MS) agent.bubble = undefined;
      isFading ||= agent.bubble !== undefined || agent.cards.some((card) => "endedAt" in card);
    }
    return isFading;
  }

  private say(agent: Agent, bubble: Bubble): void {
    agent.bubble = bubble;
    const speaking = [...this.agents.values()].filter((each) => each.bubble);
    speaking.sort((a, b) => (b.bubble?.at ?? 0) - (a.bubble?.at ?? 0));
    for (const earlier of speaking.slice(MOST_BUBBLES)) earlier.bubble = undefined;
  }

  private spend(agent: Agent, dollars: number | undefined): void {
    if (dollars === undefined) {
      this.unpriced += 1;
      return;
    }
    agent.dollars = (agent.dollars ?? 0) + dollars;
    this.dollars = (this.dollars ?? 0) + dollars;
  }
}

function isBusy(agent: Agent): boolean {
  return agent.cards.some(({ endedAt }) => endedAt === undefined);
}

function enterState(agent: Agent, state: AgentState, now: number): void {
  const goesOn = state === "thinking" || state === "waiting";
  if (!goesOn) for (const card of agent.cards) card.endedAt ??= now;
  agent.state = state === "thinking" && isBusy(agent) ? "tool" : state;
}

/** A hook and a transcript can both report a call. */
function startTool(agent: Agent, card: Card): void {
  if (agent.cards.some(({ id }) => id === card.id)) return;
  agent.tools += 1;
  agent.state = "tool";
  agent.cards.push(card);
  const oldestEnded = agent.cards.findIndex(({ endedAt }) => endedAt !== undefined);
  if (agent.cards.length > MOST_CARDS) agent.cards.splice(Math.max(oldestEnded, 0), 1);
}

function endTool(agent: Agent, end: Extract<Happening, { is: "end" }>, now: number): void {
  const card = agent.cards.find(({ id }) => id === end.id);
  if (end.failed && !card?.failed) agent.failures += 1;
  if (card) {
    card.endedAt ??= now;
    card.failed = end.failed || card.failed;
    card.error ??= end.error;
  }
  if (agent.state !== "tool" && agent.state !== "waiting") return;
  enterState(agent, end.failed && !isBusy(agent) ? "error" : "thinking", now);
}
