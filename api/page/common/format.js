// Figures and phrases, rounded as the command line rounds them.

/** Python sends an exact tie, such as 52.5, to the even digit, where `toFixed` sends it up. */
export function fixed(value, digits = 0) {
  if (!Number.isInteger(value * 2 ** (digits + 1))) return value.toFixed(digits);
  const format = { minimumFractionDigits: digits, maximumFractionDigits: digits, roundingMode: "halfEven" };
  return value.toLocaleString("en", format);
}

export const percent = (share) => `${fixed(100 * share)}%`;

/** A forecast is never certain. */
export const chance = (value) => (value <= 0.005 ? "<1%" : value >= 0.995 ? ">99%" : percent(value));

export const interval = ({ low, high }, digits = 0) => `${fixed(low, digits)}–${fixed(high, digits)}`;

export function signed(value) {
  const size = fixed(Math.abs(value), 1);
  return size === "0.0" ? size : (value < 0 ? "−" : "+") + size;
}

export const whole = (number) => number.toLocaleString("en");

export const count = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

export const rough = (number) => number.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 2 });

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const sentence = (text) => capital(text) + (/[.?!]$/.test(text) ? "" : ".");

export const listed = (...parts) => parts.filter(Boolean).join(" · ");

/** A measured score as it was given, to at most two decimals. */
export const exact = (value) => value.toLocaleString("en", { maximumFractionDigits: 2 });

export const money = (dollars) => `$${dollars.toLocaleString("en", { maximumSignificantDigits: 2 })}`;

/** The ledger's times are in UTC, and are shown in the reader's own zone. */
export const localDay = (time) => new Date(time).toLocaleDateString("en-GB", { dateStyle: "medium" });

export const localTime = (time) => new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

/** A key of the overrides, in words. */
export const factName = (key) => (key === "cot" ? "chain of thought" : key.replaceAll("_", " "));

export const correctionInWords = ([key, value]) => `${factName(key)}: ${value}`;

export const isPilot = (result) => result.includes("/");

export const evidenceInWords = ([model, result]) =>
  isPilot(result) ? `${model} got ${result} in a pilot` : `${model} scored ${result}`;
