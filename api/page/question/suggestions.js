// The names that are suggested while the user types a model or a benchmark.

import { count, listed } from "../common/format.js";
import { call } from "../common/server.js";
import { current } from "../state/store.js";

const MOST_SUGGESTIONS = 8;

const queryOf = (query) => new URLSearchParams({ query, limit: MOST_SUGGESTIONS });

export async function suggestModels(query, signal) {
  const { models } = await call(`models?${queryOf(query)}`, { signal });
  const found = models.map(({ name, maker, size_b: size, released }) => ({
    name,
    note: listed(maker, size && `${size}B`, released?.slice(0, 4)),
  }));
  const isListed = !query || found.some(({ name }) => name.toLowerCase() === query.toLowerCase());
  const unchosen = found.filter(({ name }) => !current().question.models.includes(name));
  return isListed ? unchosen : [...unchosen, { name: query, note: "as typed" }];
}

export async function suggestBenchmarks(query, signal) {
  const { benchmarks } = await call(`benchmarks?${queryOf(query)}`, { signal });
  return benchmarks.map(({ name, records }) => ({ name, note: count(records, "score") }));
}
