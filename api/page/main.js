// Starts the page. Each part draws itself from the state in `state/store.js`, and changes it through `state/asking.js`.

import { startAnswer } from "./answer/answer.js";
import { byId } from "./common/dom.js";
import { startCommit } from "./keeping/commit.js";
import { startCopying } from "./keeping/copying.js";
import { startLedger } from "./ledger/ledger.js";
import { startForm } from "./question/form.js";
import { followAddress } from "./state/asking.js";
import { step } from "./state/history.js";
import { current, watch } from "./state/store.js";

function showView(view) {
  for (const link of document.querySelectorAll("nav a")) {
    const isCurrent = link.dataset.view === view;
    byId(`${link.dataset.view}-view`).hidden = !isCurrent;
    link.setAttribute("aria-current", isCurrent && "page");
    if (isCurrent) document.title = `${link.textContent} · precog`;
  }
}

/** A link to a view takes the question along, which its own address would drop. */
function followLink(event) {
  const view = event.target.closest("a[data-view]")?.dataset.view;
  if (!view || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  step({ view, entryId: null, visits: current().visits + 1 });
  byId(`${view}-view`).querySelector("h1").focus();
  scrollTo(0, 0);
}

for (const button of document.querySelectorAll("dialog .cancel")) {
  button.addEventListener("click", () => button.closest("dialog").close());
}
document.addEventListener("click", followLink);
addEventListener("popstate", followAddress);

watch(({ view }) => [view], showView);
startForm();
startAnswer();
startCommit();
startCopying();
startLedger();
followAddress();
