import type { Page } from "../frame/page";

// NOT BUILT
export const page: Page = { id: "anomalies", Content: () => null };
