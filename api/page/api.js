// Calls to the server, and the token that it may ask for.

import { byId } from "./dom.js";
import { sentence } from "./format.js";

let token = stored((storage) => storage.getItem("token"));
let asking = null;

/** A browser may forbid storage; the token then lasts until the page is reloaded. */
function stored(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

/** Resolves to whether one was given. Calls that are refused together share one dialog. */
function askForToken() {
  asking ??= new Promise((resolve) => {
    const dialog = byId("sign-in");
    const closed = () => {
      const given = dialog.returnValue === "given";
      if (given) {
        token = byId("token").value.trim();
        stored((storage) => storage.setItem("token", token));
      }
      byId("token").value = "";
      asking = null;
      resolve(given);
    };
    byId("token-error").textContent = token ? "That token was refused." : "";
    dialog.returnValue = "";
    dialog.addEventListener("close", closed, { once: true });
    dialog.showModal();
  });
  return asking;
}

/** The page names its experiments A and B, which means nothing to the user of one wording. */
const failure = (message) => new Error(sentence(message.replace(/^experiment '[AB]': /, "")));

/** GET, or POST where there is a body. Throws an error with a message for the user. */
export async function call(path, { body, signal } = {}) {
  const sent = token;
  const headers = { ...(body && { "Content-Type": "application/json" }), ...(sent && { Authorization: `Bearer ${sent}` }) };
  const request = { method: body ? "POST" : "GET", body: JSON.stringify(body), headers, signal, cache: "no-store" };
  const response = await fetch(`v1/${path}`, request).catch(() => {
    throw failure("The server can't be reached. Check that precog serve is running, and try again");
  });
  if (response.status === 401 && (token !== sent || (await askForToken()))) return call(path, { body, signal });
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  throw failure(answer?.error?.message ?? `The server's answer (${response.status}) can't be read`);
}

/** Each call of the result aborts the signal that the last call gave, so that a late answer can be dropped. */
export function turns() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}
