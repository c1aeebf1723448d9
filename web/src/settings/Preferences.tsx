import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { defaultRange, NAMED_RANGES, setDefaultRange } from "../frame/ranges";
import { REFRESH_SECONDS, refreshSeconds, setRefreshSeconds } from "../frame/refresh";
import { text as frame } from "../frame/text";
import { setTheme, THEMES, useTheme } from "../frame/theme";
import { language, LANGUAGE_NAMES, LANGUAGES, setLanguage } from "../text/language";
import { Segmented } from "../ui/Segmented";
import { Select } from "../ui/Select";
import { Row, Section } from "./Section";
import { text } from "./text";

const words = text.browser;

function refreshLabel(seconds: number): string {
  if (seconds === 0) return words.never;
  return seconds < 60 ? words.seconds(seconds) : words.minutes(seconds / 60);
}

/** What the browser keeps, and the daemon never learns. */
export function Preferences(): JSX.Element {
  const theme = useTheme();
  const [range, showRange] = useState(defaultRange);
  const [seconds, showSeconds] = useState(refreshSeconds);
  return (
    <Section title={words.title} lead={words.lead}>
      <Row label={frame.theme.label}>
        <Segmented
          label={frame.theme.label}
          value={theme}
          choices={THEMES.map((value) => ({ value, label: frame.theme[value] }))}
          onChange={setTheme}
        />
      </Row>
      <Row label={words.language}>
        <Select
          label={words.language}
          value={language}
          choices={LANGUAGES.map((value) => ({ value, label: LANGUAGE_NAMES[value] }))}
          onChange={setLanguage}
        />
      </Row>
      <Row label={words.range} help={words.rangeHelp}>
        <Select
          label={words.range}
          value={range}
          choices={NAMED_RANGES.map((value) => ({ value, label: frame.ranges[value] }))}
          onChange={(chosen) => {
            setDefaultRange(chosen);
            showRange(chosen);
          }}
        />
      </Row>
      <Row label={words.refresh} help={words.refreshHelp}>
        <Select
          label={words.refresh}
          value={String(seconds)}
          choices={REFRESH_SECONDS.map((each) => ({ value: `${each}`, label: refreshLabel(each) }))}
          onChange={(chosen) => {
            setRefreshSeconds(Number(chosen));
            showSeconds(Number(chosen));
          }}
        />
      </Row>
    </Section>
  );
}
