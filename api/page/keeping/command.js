// Writes the command, for a POSIX shell, that repeats an answer's forecasts.

/** Inside single quotes, a shell takes every character as it is, except for the quote itself. */
const quoted = (word) => (/^[\w=./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

const flags = (name, values) => values.map((value) => `--${name} ${quoted(value)}`);

const pairs = (mapping) => Object.entries(mapping).map(([name, value]) => `${name}=${value}`);

function forecastCommand({ description, models, benchmark, like, scored, overrides, known, pilot }) {
  const start = description ? `printf %s ${quoted(description)} |\n  precog forecast -` : "precog forecast";
  return [
    start,
    ...flags("model", models),
    ...flags("benchmark", benchmark ? [benchmark] : []),
    ...flags("like", like),
    ...flags("scored", pairs(scored)),
    ...flags("set", pairs(overrides)),
    ...flags("known", pairs(known)),
    ...flags("pilot", pairs(pilot)),
  ].join(" ");
}

/** `precog forecast` has one description, so a design that another's results inform is repeated through the API. */
export function commandOf({ designs, asked }, needsToken) {
  if (!designs.some((design) => design.informed_by)) return `${asked.map(forecastCommand).join("\n")}\n`;
  const address = new URL("v1/comparisons", document.baseURI).href;
  const token = needsToken ? ' -H "Authorization: Bearer $PRECOG_TOKEN"' : "";
  return `curl ${quoted(address)}${token} --json ${quoted(JSON.stringify({ designs: asked }))}\n`;
}
