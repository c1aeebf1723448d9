import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { formatDateTime } from "../../text/format";
import { sessionLabel } from "../../text/labels";
import { Cost } from "../../ui/Cost";
import { Icon } from "../../ui/Icon";
import { Segmented } from "../../ui/Segmented";
import type { Story } from "../api";
import { useAnomalies } from "../insights/Anomalies";
import { useKeys } from "../../base/useKeys";
import { text } from "../text";
import { cuesOfStory, type TimedCue } from "./cues";
import { Scene } from "./scene";
import { Stage } from "./Stage";

const SPEEDS = ["0.5", "1", "2", "5", "10"] as const;
/** A hidden page draws no frames, and should not leap ahead when it is shown again. */
const LONGEST_FRAME_MS = 250;

interface Progress {
  scene: Scene;
  played: number;
  time: number;
}

/** Going back plays everything again from the start. */
function advance(from: Progress | undefined, cues: readonly TimedCue[], time: number): Progress {
  const progress = from && from.time <= time ? from : { scene: new Scene(), played: 0, time };
  for (let cue; (cue = cues[progress.played]) && cue.at <= time; progress.played += 1) {
    progress.scene.play(cue, cue.at);
  }
  return { ...progress, time };
}

export function ReplayCanvas({ story }: { story: Story }): JSX.Element {
  const [cues] = useState(() => cuesOfStory(story));
  const length = cues.at(-1)?.at ?? 0;
  const [time, setTime] = useState(0);
  const [isPaused, setPaused] = useState(false);
  const [speed, setSpeed] = useState<(typeof SPEEDS)[number]>("1");
  const isPlaying = !isPaused && time < length;
  const progress = useRef<Progress>();
  progress.current = advance(progress.current, cues, time);
  const { scene, played } = progress.current;

  useEffect(() => {
    if (!isPlaying) return undefined;
    let last: number | undefined;
    let frame = requestAnimationFrame(function step(now) {
      const passed = Math.min(now - (last ?? now), LONGEST_FRAME_MS) * Number(speed);
      last = now;
      setTime((before) => Math.min(length, before + passed));
      frame = requestAnimationFrame(step);
    });
    return () => cancelAnimationFrame(frame);
  }, [isPlaying, speed, length]);

  function toggle(): void {
    if (time >= length) setTime(0);
    setPaused(isPlaying);
  }
  const speedKeys = SPEEDS.map((each, index) => [index + 1, () => setSpeed(each)] as const);
  useKeys({ " ": toggle, ...Object.fromEntries(speedKeys) }, true);

  const moment = cues[played - 1]?.ts ?? story.session.start_ms;
  const anomalies = useAnomalies(story.session.session_id).value ?? [];
  return (
    <Stage
      title={`${text.replay}: ${sessionLabel(story.session.title)}`}
      scene={scene}
      now={() => time}
      isLive={false}
      cost={
        scene.dollars === undefined && !scene.unpriced ? (
          "–"
        ) : (
          <Cost dollars={scene.dollars ?? null} unpriced={scene.unpriced} />
        )
      }
      anomalies={anomalies.filter(({ ts }) => time >= length || Date.parse(ts) <= moment)}
    >
      <button
        type="button"
        class="button"
        aria-label={isPlaying ? text.pause : text.play}
        onClick={toggle}
      >
        <Icon name={isPlaying ? "pause" : "play"} />
      </button>
      <input
        type="range"
        aria-label={text.seek}
        aria-valuetext={formatDateTime(moment)}
        max={length}
        step="any"
        value={time}
        onInput={(event) => setTime(event.currentTarget.valueAsNumber)}
      />
      <time>{formatDateTime(moment)}</time>
      <Segmented
        label={text.speed}
        value={speed}
        choices={SPEEDS.map((value) => ({ value, label: `${value}×` }))}
        onChange={setSpeed}
      />
    </Stage>
  );
}
