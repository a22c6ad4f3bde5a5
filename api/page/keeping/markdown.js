// Writes an answer as Markdown.

import { capital, correctionInWords, evidenceInWords, exact, fixed, interval, sentence } from "../common/format.js";

/** A user's text must stay text, and must not end a cell or start a link. */
const escaped = (text) => text.replace(/[\\`*_[\]<>|#&~]/g, "\\$&").replace(/\s+/g, " ");

const tableRow = (cells) => `| ${cells.join(" | ")} |`;

function forecastRow(forecast) {
  const score = forecast.basis === "measured" ? exact(forecast.score) : fixed(forecast.score);
  const doubt = forecast.low === forecast.high ? ["–", "–"] : [interval(forecast), fixed(forecast.confidence, 2)];
  return tableRow([escaped(forecast.model), forecast.basis, score, ...doubt]);
}

function factsOf(design, asked) {
  const precedents = design.precedents.map(({ name, model, score }) => `${name} (${model}, ${fixed(score, 1)})`);
  const facts = {
    Benchmark: asked.benchmark,
    Like: asked.like.join(", "),
    "Read as": design.read_as.summary,
    Corrections: Object.entries(asked.overrides).map(correctionInWords).join("; "),
    Items: asked.items,
    Evidence: [...Object.entries(asked.known), ...Object.entries(asked.pilot)].map(evidenceInWords).join("; "),
    "Informed by": design.informed_by && `the results on design ${design.informed_by}`,
    "Own model's scores": Object.entries(asked.scored).map((pair) => pair.join(" ")).join("; "),
    Advice: `${capital(design.advice)}. ${design.reason}`,
    Precedents: [precedents.join("; "), design.departure].filter(Boolean).join(". "),
    Warnings: design.warnings.map(sentence).join(" "),
  };
  return Object.entries(facts)
    .filter(([, text]) => text)
    .map(([name, text]) => `- **${name}:** ${escaped(text)}`);
}

export function markdownOf({ designs, asked }) {
  const sections = designs.map((design, place) => {
    const table = [
      tableRow(["Model", "Basis", "Score", "80% interval", "Confidence"]),
      tableRow(["---", "---", "--:", "--:", "--:"]),
      ...design.forecasts.map(forecastRow),
    ];
    return [
      designs.length > 1 ? `## Design ${design.name}` : "## Forecast",
      asked[place].description && `> ${escaped(asked[place].description)}`,
      table.join("\n"),
      factsOf(design, asked[place]).join("\n"),
    ];
  });
  return `${sections.flat().filter(Boolean).join("\n\n")}\n`;
}
