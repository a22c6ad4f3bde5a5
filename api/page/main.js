// Shows the view that the address names.

import { byId } from "./dom.js";
import "./forecast.js";
import { loadLedger } from "./ledger.js";

function showView() {
  const name = location.hash === "#ledger" ? "ledger" : "forecast";
  for (const link of document.querySelectorAll("nav a")) {
    const current = link.hash === `#${name}`;
    byId(`${link.hash.slice(1)}-view`).hidden = !current;
    link.setAttribute("aria-current", current && "page");
    if (current) document.title = `${link.textContent} · precog`;
  }
  if (name === "ledger") loadLedger();
  return byId(`${name}-view`);
}

for (const button of document.querySelectorAll("dialog .cancel")) {
  button.addEventListener("click", () => button.closest("dialog").close());
}
addEventListener("hashchange", () => {
  showView().querySelector("h1").focus();
  scrollTo(0, 0);
});
showView();
