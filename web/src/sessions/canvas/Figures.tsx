/** The things on the stage, placed in its own coordinates. */
import type { JSX } from "preact";
import { formatCost } from "../../text/format";
import { Icon } from "../../ui/Icon";
import { text } from "../text";
import type { Point } from "./layout";
import { FADE_MS, type Agent, type Card } from "./scene";

const CARD_DISTANCE = 120;
const CARD_WIDTH = 220;
const CARD_PITCH = 40;
const MARGIN = 130;

export interface Placed {
  agent: Agent;
  at: Point;
  /** Its cards stand to the left (-1) or right (1), away from its parent. */
  side: number;
}

/** Opposite corners of what an agent can cover. */
export function cornersOf({ at, side }: Placed): Point[] {
  return [
    { x: at.x - side * MARGIN, y: at.y - MARGIN },
    { x: at.x + side * (CARD_DISTANCE + CARD_WIDTH + 20), y: at.y + MARGIN },
  ];
}

function cardPosition({ agent, at, side }: Placed, index: number): Point {
  return {
    x: at.x + side * CARD_DISTANCE,
    y: at.y + CARD_PITCH * (index - (agent.cards.length - 1) / 2),
  };
}

function Edge({ from, to, isActive }: { from: Point; to: Point; isActive: boolean }): JSX.Element {
  const middle = (from.x + to.x) / 2;
  const path = `M${from.x} ${from.y}C${middle} ${from.y} ${middle} ${to.y} ${to.x} ${to.y}`;
  return (
    <>
      <path d={path} />
      {isActive && <path class="sessions-particles" d={path} />}
    </>
  );
}

export function Edges({ placed }: { placed: readonly Placed[] }): JSX.Element {
  return (
    <svg aria-hidden="true">
      {placed.map(({ agent, at, side }) => {
        const parent = placed.find((each) => each.agent.id === agent.parent);
        const isWorking = agent.state === "thinking" || agent.state === "tool";
        return (
          <g key={agent.id}>
            {parent && <Edge from={parent.at} to={at} isActive={isWorking} />}
            {agent.cards.map(({ id, endedAt }, index) => (
              <Edge
                key={id}
                from={at}
                to={cardPosition({ agent, at, side }, index)}
                isActive={endedAt === undefined}
              />
            ))}
          </g>
        );
      })}
    </svg>
  );
}

function placedAt({ x, y }: Point): { left: string; top: string } {
  return { left: `${x}px`, top: `${y}px` };
}

/** It fades over the last third of its time. */
function opacityOf({ endedAt }: Card, now: number): number {
  return endedAt === undefined ? 1 : Math.min(1, 3 * (1 - (now - endedAt) / FADE_MS));
}

interface FigureProps extends Placed {
  now: number;
  isSelected: boolean;
  onSelect: (card?: Card) => void;
}

export function AgentFigure(props: FigureProps): JSX.Element {
  const { agent, at, side, now, isSelected, onSelect } = props;
  const { bubble, dollars } = agent;
  return (
    <>
      <button
        type="button"
        class="sessions-agent"
        data-agent={agent.id}
        data-state={agent.state}
        data-main={agent.parent === ""}
        aria-pressed={isSelected}
        style={placedAt(at)}
        onClick={() => onSelect()}
      >
        <i>
          <Icon name={agent.parent === "" ? "terminal" : "branch"} />
        </i>
        <b class="one-line">{agent.label}</b>
        <small>
          {text.agentStates[agent.state]}
          {dollars !== undefined && ` · ${formatCost(dollars)}`}
        </small>
      </button>
      {agent.cards.map((card, index) => (
        <button
          key={card.id}
          type="button"
          class="sessions-tool"
          data-side={side}
          data-running={card.endedAt === undefined}
          data-failed={card.failed === true}
          style={{
            ...placedAt(cardPosition({ agent, at, side }, index)),
            opacity: opacityOf(card, now),
          }}
          onClick={() => onSelect(card)}
        >
          {card.endedAt !== undefined && <Icon name={card.failed ? "error" : "check"} />}
          <b class="one-line">{card.name}</b>
          <bdi class="one-line">{card.text.replace(/^[^\s:]*\/(?=[^\s/]+$)/, "")}</bdi>
        </button>
      ))}
      {bubble && (
        <p class="sessions-bubble" data-speaker={bubble.speaker} style={placedAt(at)}>
          <bdi>{bubble.text}</bdi>
        </p>
      )}
    </>
  );
}
