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

export const interval = ({ low, high }) => `${fixed(low)}–${fixed(high)}`;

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
