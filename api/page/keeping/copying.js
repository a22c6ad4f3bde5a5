// Copies the answer as a link, as Markdown, as JSON or as a command.

import { button, byId, fill } from "../common/dom.js";
import { hasToken } from "../common/server.js";
import { STALE, isAnswered } from "../state/asking.js";
import { fragmentOf } from "../state/links.js";
import { current, watch } from "../state/store.js";
import { commandOf } from "./command.js";
import { markdownOf } from "./markdown.js";

const FORMS = {
  Link: () => new URL(fragmentOf(current()), location.href).href,
  Markdown: markdownOf,
  JSON: (answer) => JSON.stringify(answer, null, 2),
  Command: (answer) => commandOf(answer, hasToken()),
};

/** The text is shown too, because a browser lets a page write to the clipboard only on loopback or over TLS. */
async function copy(form) {
  const preview = byId("copied-text");
  const status = byId("copied");
  if (!isAnswered(current())) return fill(status, STALE);
  preview.value = FORMS[form](current().answer);
  preview.hidden = false;
  try {
    await navigator.clipboard.writeText(preview.value);
    fill(status, `Copied: ${form}.`);
  } catch {
    preview.focus();
    preview.select();
    fill(status, "The browser doesn't let this page copy. The text is selected, so that you can.");
  }
}

export function startCopying() {
  const buttonFor = (form) => button(form, () => copy(form), { "aria-label": `Copy as ${form}` });
  fill(byId("copy-forms"), Object.keys(FORMS).map(buttonFor));
  watch(
    ({ answer }) => [answer],
    () => {
      byId("copied-text").hidden = true;
      fill(byId("copied"));
    },
  );
}
