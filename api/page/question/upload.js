// Takes a description from a PDF that is chosen, or dropped on the page.

import { byId, fill } from "../common/dom.js";
import { sentence } from "../common/format.js";
import { call, callOnce } from "../common/server.js";
import { refresh, replace } from "../state/asking.js";
import { step } from "../state/history.js";
import { withDesign, withTask } from "../state/question.js";
import { current, watch } from "../state/store.js";
import { task } from "../state/tasks.js";

const MEBIBYTE = 2 ** 20;
const upload = task("upload");

async function readInto(place, file, signal) {
  const { most_pdf_bytes: mostBytes } = await callOnce("capabilities");
  if (file.size > mostBytes) {
    throw new Error(`${file.name} is over ${mostBytes / MEBIBYTE} MiB. Paste the part that describes the task.`);
  }
  const { description, notes } = await call("descriptions", { body: file, signal });
  const { question } = current();
  const design = question.designs[place];
  if (!design) throw new Error("The design that the PDF was meant for is gone. Open it again.");
  const changed = withDesign(question, place, withTask(design, { text: description }));
  if (design.text.trim()) replace(changed, "The PDF replaced your text.");
  else step({ question: changed });
  refresh();
  return { note: notes.map(sentence).join(" "), description };
}

export function startUpload() {
  const chooser = byId("pdf");
  const read = (place, file) => upload.run((signal) => readInto(place, file, signal));
  const carriesFiles = (event) => event.dataTransfer.types.includes("Files");

  byId("open-pdf").addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", () => {
    if (chooser.files.length) read(0, chooser.files[0]);
    chooser.value = "";
  });
  // Left alone, the browser would leave the page to show the file.
  byId("forecast-view").addEventListener("dragover", (event) => {
    if (carriesFiles(event)) event.preventDefault();
  });
  byId("forecast-view").addEventListener("drop", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    read(event.target.closest("#wording-b") ? 1 : 0, event.dataTransfer.files[0]);
  });

  watch(
    ({ answer }) => [answer],
    () => {
      if (current().upload.failure) upload.reset();
    },
  );
  watch(
    (state) => [state.upload, state.question.designs.some(({ text }) => text === state.upload.result?.description)],
    ({ waiting, result, failure }, isOnShow) => {
      fill(byId("upload-status"), waiting ? "Reading the PDF…" : isOnShow && result.note);
      fill(byId("upload-error"), failure);
    },
  );
}
