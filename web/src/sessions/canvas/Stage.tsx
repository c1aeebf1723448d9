/** The Agent Canvas: a scene, drawn anew on each frame for as long as anything in it moves. */
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { setOptions } from "../../frame/navigation";
import { common } from "../../text/common";
import { Dialog } from "../../ui/Dialog";
import { Icon } from "../../ui/Icon";
import type { Anomaly } from "../api";
import { Finding } from "../insights/Anomalies";
import { useKeys } from "../../base/useKeys";
import { text } from "../text";
import { AgentFigure, cornersOf, Edges, type Placed } from "./Figures";
import { Layout } from "./layout";
import type { Agent, Card, Scene } from "./scene";
import { useCamera } from "./useCamera";
import { useRedraw } from "./useRedraw";

const PAN_PX = 60;
const MOST_FINDINGS = 3;
const STATES = ["idle", "thinking", "tool", "waiting", "complete", "error"] as const;

interface StageProps {
  title: string;
  scene: Scene;
  /** The scene's clock. */
  now: () => number;
  /** The clock runs by itself, so what has ended fades without a new cue. */
  isLive: boolean;
  cost: ComponentChildren;
  anomalies: readonly Anomaly[];
  hrefOf?: (agent: Agent) => string;
  /** Controls beneath the stage. */
  children?: ComponentChildren;
}

interface Selection {
  id: string;
  card?: Card;
}

function Selected(props: {
  agent: Agent;
  card?: Card;
  href?: string;
  onClose: () => void;
}): JSX.Element {
  const { agent, card, href, onClose } = props;
  return (
    <section class="panel sessions-selected" aria-label={common.details}>
      <div>
        <h3>{card?.name ?? agent.label}</h3>
        <button type="button" class="button quiet" aria-label={common.close} onClick={onClose}>
          <Icon name="close" />
        </button>
      </div>
      {card ? (
        <code>{card.text.slice(0, 600)}</code>
      ) : (
        <p class="muted">
          {text.agentStates[agent.state]} · {text.toolCount(agent.tools)}
          {agent.failures > 0 && ` · ${text.failed(agent.failures)}`}
        </p>
      )}
      {card?.error && <p class="tone-error">{card.error.slice(0, 600)}</p>}
      {href && (
        <a class="link" href={href}>
          {text.openSession}
        </a>
      )}
    </section>
  );
}

export function Stage(props: StageProps): JSX.Element {
  const { title, scene, isLive, cost, anomalies, hrefOf, children } = props;
  const [layout] = useState(() => new Layout());
  const redraw = useRedraw();
  const [selection, setSelection] = useState<Selection>();
  const stage = useRef<HTMLDivElement>(null);

  const now = props.now();
  const agents = [...scene.agents.values()];
  const isFading = scene.expire(now);
  let isMoving = layout.advance(agents);
  const isStill = matchMedia("(prefers-reduced-motion: reduce)").matches;
  while (isMoving && isStill) isMoving = layout.advance(agents);
  const placed = agents.flatMap((agent): Placed[] => {
    const at = layout.positionOf(agent.id);
    const parent = layout.positionOf(agent.parent);
    return at ? [{ agent, at, side: parent && at.x < parent.x ? -1 : 1 }] : [];
  });
  const camera = useCamera(stage, layout, placed.flatMap(cornersOf), redraw);

  useLayoutEffect(() => {
    if (!isMoving && !(isFading && isLive)) return undefined;
    const frame = requestAnimationFrame(redraw);
    return () => cancelAnimationFrame(frame);
  });
  useEffect(() => {
    const observer = new ResizeObserver(redraw);
    if (stage.current) observer.observe(stage.current);
    stage.current?.focus();
    return () => observer.disconnect();
  }, [redraw]);
  const pans = (dx: number, dy: number) => (): void => camera.pan(dx, dy);
  useKeys(
    {
      f: camera.fit,
      F: camera.fit,
      "+": () => camera.zoom(1.25),
      "-": () => camera.zoom(0.8),
      ArrowLeft: pans(PAN_PX, 0),
      ArrowRight: pans(-PAN_PX, 0),
      ArrowUp: pans(0, PAN_PX),
      ArrowDown: pans(0, -PAN_PX),
    },
    true,
  );

  const { x, y, scale } = camera.view;
  const selected = selection && scene.agents.get(selection.id);
  return (
    <Dialog title={title} size="full" onClose={() => setOptions({ canvas: "" })}>
      <div class="sessions-canvas">
        <div class="sessions-gauges">
          <p>
            <small>{text.runningCost}</small>
            <strong>{cost}</strong>
          </p>
          <ul>
            {anomalies.slice(0, MOST_FINDINGS).map((anomaly, index) => (
              <li key={index} class="sessions-finding">
                <Finding anomaly={anomaly} />
              </li>
            ))}
          </ul>
        </div>
        <div ref={stage} class="sessions-stage" tabIndex={-1} {...camera.handlers}>
          <div style={{ transform: `translate(${x}px, ${y}px) scale(${scale})` }}>
            <Edges placed={placed} />
            {placed.map(({ agent, at, side }) => (
              <AgentFigure
                key={agent.id}
                {...{ agent, at, side, now }}
                isSelected={agent === selected}
                onSelect={(card) => setSelection({ id: agent.id, card })}
              />
            ))}
          </div>
          {agents.length === 0 && <p class="blank">{text.waitingForAgents}</p>}
        </div>
        {selected && (
          <Selected
            agent={selected}
            card={selection.card}
            href={hrefOf?.(selected)}
            onClose={() => setSelection(undefined)}
          />
        )}
        <div class="sessions-toolbar">
          {children}
          <p class="sessions-legend">
            {STATES.map((state) => (
              <span key={state} data-state={state}>
                {text.agentStates[state]}
              </span>
            ))}
          </p>
          <button type="button" class="button" aria-keyshortcuts="F" onClick={camera.fit}>
            <Icon name="expand" />
            {text.fit}
          </button>
        </div>
      </div>
    </Dialog>
  );
}
