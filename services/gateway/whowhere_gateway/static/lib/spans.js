// Finding what lies at a moment, among things that have `start_ms` and `end_ms`.

const BUCKET_MS = 10_000;

export const middle = (span) => Math.floor((span.start_ms + span.end_ms) / 2);

export function totalMs(spans) {
  return spans.reduce((sum, span) => sum + span.end_ms - span.start_ms, 0);
}

/** A function from a time to the spans there, which is as quick in a long video as in a short. */
export function spanIndex(spans) {
  const buckets = [];
  for (const span of spans) {
    for (let at = Math.floor(span.start_ms / BUCKET_MS); at * BUCKET_MS < span.end_ms; at++) {
      (buckets[at] ??= []).push(span);
    }
  }
  return (timeMs) =>
    (buckets[Math.floor(timeMs / BUCKET_MS)] ?? []).filter(
      (span) => span.start_ms <= timeMs && timeMs < span.end_ms,
    );
}
