import type { JSX } from "preact";
import { isImporting, type Health, type Status } from "../api/status";
import { formatCount } from "../text/format";
import { Notice } from "../ui/Notice";
import { Prose } from "../ui/Prose";
import { text } from "./text";

const MEGABYTE = 1e6;

function StoreDown({ status, cause }: { status: Status; cause: string }): JSX.Element {
  if (!status.download) {
    return (
      <Notice tone="error" title={text.notices.storeDown}>
        {text.notices.storeDownHelp} <samp>{cause}</samp>
      </Notice>
    );
  }
  const { bytes, total_bytes } = status.download;
  return (
    <Notice tone="info" title={text.notices.downloading}>
      {text.notices.downloadingHelp(formatCount(Math.floor(bytes / MEGABYTE)))}
      {total_bytes > 0 && (
        <progress value={bytes} max={total_bytes} aria-label={text.notices.downloading} />
      )}
    </Notice>
  );
}

function ImportProgress({ ingest }: Pick<Status, "ingest">): JSX.Element {
  const total = Math.max(ingest.files_total, ingest.numbers_pending);
  const done = total - ingest.numbers_pending;
  return (
    <Notice tone="info" title={text.notices.importing}>
      {text.notices.importingHelp(formatCount(done), total)}
      <progress value={done} max={total} aria-label={text.notices.importing} />
    </Notice>
  );
}

/** Whatever makes the figures below absent, old or incomplete, and the daemon's warnings. */
export function HealthNotices({ health }: { health: Health }): JSX.Element {
  return (
    <>
      {health.state === "unreachable" && (
        <Notice tone="error" title={text.notices.unreachable}>
          <Prose>{text.notices.unreachableHelp}</Prose>
        </Notice>
      )}
      {health.state === "signedOut" && (
        <Notice tone="warning" title={text.notices.signedOut}>
          <Prose>{text.notices.signedOutHelp}</Prose>
        </Notice>
      )}
      {health.state === "storeDown" && <StoreDown {...health} />}
      {health.status && isImporting(health) && <ImportProgress ingest={health.status.ingest} />}
      {health.status?.warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
    </>
  );
}
