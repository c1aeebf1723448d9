/** Every text of the dashboard. Backticks mark code where a text is shown through <Prose>. */

function counted(count: number, one: string, many: string): string {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

export const en = {
  name: "tma1",
  skipToContent: "Skip to content",
  navigation: "Pages",
  pages: { usage: "Usage" },
  loading: "Loading…",
  retry: "Try again",
  failed: "These figures could not be loaded",
  stale: (cause: string) => `These figures could not be refreshed: ${cause}`,

  theme: { label: "Theme", light: "Light", dark: "Dark", system: "System" },

  health: {
    connecting: "Connecting",
    ready: "Connected",
    storeDown: "Store not ready",
    unreachable: "Not connected",
    details: (version: string, engine: string) => `tma1 ${version}, ${engine} store`,
    indexing: (files: number) => `Indexing text, ${counted(files, "file", "files")} left`,
  },
  notices: {
    unreachable: "The daemon is not answering",
    unreachableHelp: "Start it with `tma1`. This page reconnects by itself.",
    storeDown: "The store is not ready",
    storeDownHelp: "This page updates as soon as it is.",
    downloading: "Downloading the store",
    downloadingHelp: (megabytes: string) => `${megabytes} MB so far. This happens once.`,
    importing: "Importing your history",
    importingHelp: (done: number, total: number) =>
      `${done.toLocaleString("en")} of ${counted(total, "file", "files")} read. ` +
      "Figures are incomplete until this ends.",
  },

  filters: {
    label: "Filters",
    range: "Range",
    since: "From",
    until: "To",
    clear: "Clear filters",
    all: "All",
    only: (value: string) => `Show only ${value}`,
  },
  ranges: {
    all: "All time",
    today: "Today",
    "7d": "Last 7 days",
    "30d": "Last 30 days",
    "60d": "Last 60 days",
    "this-week": "This week",
    "last-week": "Last week",
    "this-month": "This month",
    "last-month": "Last month",
    custom: "Custom dates",
  },

  keys: {
    day: "Day",
    week: "Week",
    month: "Month",
    project: "Project",
    agent: "Agent",
    model: "Model",
    branch: "Branch",
    session: "Session",
  },
  notRecorded: "Not recorded",
  untitled: "Untitled session",
  weekOf: (monday: string) => `Week of ${monday}`,

  figures: {
    cost: "Cost",
    calls: "Calls",
    tokens: "Tokens",
    input: "Input",
    output: "Output",
    reasoning: "Reasoning",
    cache_read: "Cache read",
    cache_write: "Cache write",
  },
  cost: {
    unknown: "unknown",
    below: (amount: string) => `<${amount}`,
    leavesOut: (calls: number) => `Leaves out ${counted(calls, "call", "calls")} with no price`,
  },

  totals: {
    label: "Totals",
    costNote: "As reported, else at list prices",
    noPrices: "No call has a known price",
    models: (count: number) => `Across ${counted(count, "model", "models")}`,
    tokensNote: (exact: string) => `${exact} in all`,
    cacheHit: "Cache hit",
    cacheHitNote: "Of all tokens sent",
    inputNote: "Sent without the cache",
    outputNote: (reasoning: string) => `Includes ${reasoning} reasoning`,
    cacheReadNote: "Reused from the cache",
    cacheWriteNote: "Stored in the cache",
  },
  unpriced: {
    title: (calls: number) => `${counted(calls, "call has", "calls have")} no known price`,
    models: "Tokens are counted, but cost is left out, for",
    remedy: "Add prices to",
    fallbackPath: "prices.json in the data directory",
  },

  chart: {
    title: (metric: string, period: string) => `${metric} by ${period.toLowerCase()}`,
    metric: "Measure",
    stack: "Stack by",
    legend: "Legend",
    keyboard: (title: string) => `${title}. Use the left and right arrow keys to read each bar.`,
    others: (count: number) => counted(count, "other", "others"),
    noCalls: "No calls",
    noCost: "No call here has a known price. Choose Tokens to see them.",
  },
  table: {
    title: "Breakdown",
    groupBy: "Group by",
    thenBy: "Then by",
    nothing: "None",
    total: "Total",
    paging: "Table pages",
    first: "First",
    previous: "Previous",
    next: "Next",
    last: "Last",
    shown: (first: string, last: string, all: string) => `${first}–${last} of ${all}`,
  },

  empty: {
    title: "No usage yet",
    lead: "tma1 is running and has found no model calls on this machine.",
    runTitle: "Run a coding agent",
    run:
      "tma1 reads Claude Code's history from `~/.claude/projects` and Codex's from " +
      "`~/.codex/sessions`. New calls appear here by themselves, with nothing to set up.",
    otlpTitle: "Or send OpenTelemetry",
    otlp: "Point the OTLP/HTTP exporter of any other agent or SDK at this address:",
    importing: "Reading your history",
    importingLead: "The first figures appear in a moment.",
    noMatch: "Nothing matches these filters",
    noMatchLead: "There is usage in another range, or for another project, agent or model.",
  },
};
