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

export const hasToken = () => Boolean(token);

/** A place in the request's body means nothing to the user of the page. */
function failure(message, status) {
  return Object.assign(new Error(sentence(message.replace(/^body.*?: /, ""))), { status });
}

function requestWith(body, signal) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  if (!body) return { headers, signal };
  const isFile = body instanceof Blob;
  headers["Content-Type"] = isFile ? "application/pdf" : "application/json";
  return { method: "POST", body: isFile ? body : JSON.stringify(body), headers, signal };
}

/** Sends a GET, or a POST where there is a body, which may be a PDF. Throws an error with a message for the user. */
export async function call(path, { body, signal } = {}) {
  const sent = token;
  const response = await fetch(`v1/${path}`, requestWith(body, signal)).catch(() => {
    throw failure("The server can't be reached. Check that precog serve is running, and try again");
  });
  if (response.status === 401 && (token !== sent || (await askForToken()))) return call(path, { body, signal });
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  throw failure(answer?.error?.message ?? `The server's answer (${response.status}) can't be read`, response.status);
}

const kept = new Map();

/** As `call`, for what doesn't change while the page is open. A failure isn't kept. */
export async function callOnce(path) {
  if (!kept.has(path)) kept.set(path, await call(path));
  return kept.get(path);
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
