import type { JSX } from "preact";
import { isImporting } from "../api/status";
import { Snippets } from "../sources/Snippets";
import { Blank } from "../ui/Blank";
import { Card } from "../ui/Panel";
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
        <Card title={text.empty.runTitle} padded>
          <p>
            <Prose>{text.empty.run}</Prose>
          </p>
          <p>
            <Prose>{text.empty.demo}</Prose>
          </p>
        </Card>
        <Snippets />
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
