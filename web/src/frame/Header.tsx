import type { JSX } from "preact";
import { isImporting, type Health } from "../api/status";
import { Search } from "../search/Search";
import { Badge as Mark } from "../ui/Badge";
import { Icon } from "../ui/Icon";
import { Segmented } from "../ui/Segmented";
import { KeyHelp } from "./KeyHelp";
import { PageLinks, type PageLinksProps } from "./PageLinks";
import { text } from "./text";
import { setTheme, THEMES, useTheme } from "./theme";

function HealthDot({ health }: { health: Health }): JSX.Element {
  const { status } = health;
  const unindexed = status?.ingest.files_pending ?? 0;
  const indexing = health.state === "ready" && unindexed > 0 && !isImporting(health);
  return (
    <div
      class="health"
      data-state={health.state}
      title={status && text.health.details(status.version, status.engine)}
    >
      {indexing && <span class="health-work">{text.health.indexing(unindexed)}</span>}
      <span class="health-dot" />
      <span class="health-label" role="status">
        {text.health[health.state]}
      </span>
    </div>
  );
}

function ThemeSwitch(): JSX.Element {
  const theme = useTheme();
  return (
    <Segmented
      label={text.theme.label}
      value={theme}
      choices={THEMES.map((value) => ({
        value,
        label: text.theme[value],
        icon: <Icon name={value} />,
      }))}
      onChange={setTheme}
    />
  );
}

interface HeaderProps extends PageLinksProps {
  health: Health;
  onSkip: () => void;
}

export function Header({ health, onSkip, ...links }: HeaderProps): JSX.Element {
  return (
    <header class="header">
      <button type="button" class="button skip" onClick={onSkip}>
        {text.skipToContent}
      </button>
      <div class="header-row">
        <span class="brand">
          <img src="/icon.svg" alt="" width="22" height="22" />
          tma1
          {health.status?.demo && (
            <span title={text.notices.demoHelp}>
              <Mark tone="warning">{text.notices.demo}</Mark>
            </span>
          )}
        </span>
        <PageLinks {...links} />
        <Search pages={links.pages} address={links.address} />
        <HealthDot health={health} />
        <ThemeSwitch />
        <KeyHelp />
      </div>
    </header>
  );
}
