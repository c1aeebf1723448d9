import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { adviceOf, evidenceOf } from "../src/anomalies/wording";

/** Each kind's sentences, with the facts between ‹ and ›. */
const SENTENCES = {
  repeated_failed_build: [
    '‹"make -j"› failed ‹3› times since ‹09:05›, in ‹/a/b.c›.',
    '‹"make"› failed ‹4› times since ‹09:05›, in ‹"/a b"›. Latest error: ‹"no \\"x\\", in y."›.',
    'The error ‹"E0308"› has come back ‹5› times since ‹09:05›, last in ‹"cargo build"›.',
  ],
  test_stuck: [
    'The test ‹"TestA"› has failed ‹5› times since ‹23:59›, last in ‹"go test"›. Latest error: ‹"e"›.',
  ],
  build_broken_after_my_edit: [
    'After ‹1› edit of ‹.../a/b/c.c›, ‹2› failures of ‹"make"› named it, and none has passed since.',
  ],
  unverified_edits: [
    '‹5› source files changed after the last passing build or test, at ‹10:00›: ‹a.c, "b, c.c", d.c›, +‹2› more.',
  ],
  context_pressure: ["The latest request held ‹900› tokens; the threshold is ‹800›."],
  stale_file_view: [
    "‹/a.c› changed outside the session at ‹10:02›, after it was read at ‹10:01› and before it was edited.",
  ],
  external_modified_during_session: [
    "‹1› file that this session had seen changed outside the session: ‹/a.c›.",
  ],
  peer_edit_conflict: [
    "‹2› files that this session had seen changed in another live session: ‹/a.c, /b.c›.",
    "Another live session (‹codex 2dcb1764›) edited ‹/a.c› at ‹18:35›, after this one last read it. Both are editing it.",
  ],
};

describe("a finding's wording", () => {
  it("keeps every fact in Chinese and Spanish, and none of the English", () => {
    for (const [kind, sentences] of Object.entries(SENTENCES)) {
      for (const sentence of sentences) {
        const finding = { kind, evidence: sentence.replace(/[‹›]/g, ""), suggestion: "Stop." };
        assert.equal(evidenceOf(finding, "en"), finding.evidence);
        for (const language of ["zh", "es"] as const) {
          const said = evidenceOf(finding, language);
          for (const [, fact = ""] of sentence.matchAll(/‹(.*?)›/g)) {
            assert.ok(said.includes(fact), `${said} lacks ${fact}`);
          }
          assert.doesNotMatch(said, /\b(the|since|it|that|more|Latest|undefined)\b/);
          assert.notEqual(adviceOf(finding, language), "Stop.");
        }
      }
    }
  });

  it("stays as stored when its sentence is not known", () => {
    const finding = { kind: "test_stuck", evidence: "Stuck.", suggestion: "Stuck. Look again." };
    assert.equal(evidenceOf(finding, "es"), "Stuck.");
    assert.equal(adviceOf(finding, "es"), "Look again.");
  });
});
