import type { JSX } from "preact";
import { isImporting } from "../api/status";
import { isFiltered } from "../frame/address";
import { ClearFilters } from "../frame/FilterBar";
import type { PageProps } from "../frame/page";
import { text } from "../text/messages";
import { Blank } from "../ui/Blank";
import { Prose } from "../ui/Prose";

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

/** Says why a query found no calls. */
export function NoUsage({ address, health, hasHistory }: PageProps): JSX.Element {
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
