import type { JSX } from "preact";
import { isImporting } from "../api/status";
import { Blank } from "../ui/Blank";
import { Prose } from "../ui/Prose";
import { isFiltered } from "./address";
import { ClearFilters } from "./FilterBar";
import type { PageProps } from "./page";
import { text } from "./text";

function FirstSteps(): JSX.Element {
  return (
    <Blank title={text.empty.title}>
      <p>{text.empty.lead}</p>
      <div class="steps">
        <div>
          <h3>{text.empty.runTitle}</h3>
          <p>
            <Prose>{text.empty.run}</Prose>
          </p>
        </div>
        <div>
          <h3>{text.empty.otlpTitle}</h3>
          <p>{text.empty.otlp}</p>
          <pre>OTEL_EXPORTER_OTLP_ENDPOINT={location.origin}</pre>
        </div>
      </div>
    </Blank>
  );
}

/** Says why a page has nothing to show, and what to do about it. */
export function NoData({ address, health, hasHistory }: PageProps): JSX.Element {
  if (isImporting(health)) {
    return (
      <Blank title={text.empty.importing}>
        <p>{text.empty.importingLead}</p>
      </Blank>
    );
  }
  if (!isFiltered(address) || hasHistory === false) return <FirstSteps />;
  return (
    <Blank title={text.empty.noMatch}>
      <p>{text.empty.noMatchLead}</p>
      <ClearFilters />
    </Blank>
  );
}
