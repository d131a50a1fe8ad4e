"use strict";

const upload = document.querySelector("#upload, #references");
if (upload) {
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return; // Dropped text goes into its box.
    event.preventDefault();
    upload.querySelector("[type=file]").files = event.dataTransfer.files;
    upload.submit();
  });
}

// One pair shows at a time. An answer is sent in the background, in order, while the next shows.
const pairs = [...document.querySelectorAll(".pair")];
const answers = new Map(); // The id of each answered pair's decision.
const failed = new Set(); // These pairs stay on the screen until they are answered or skipped.
let [current, unsent, sending] = [0, 0, Promise.resolve()];

function show() {
  pairs.forEach((pair, at) => (pair.hidden = at !== current && !failed.has(pair)));
  document.getElementById("unsent").textContent = unsent ? `Saving ${unsent}…` : "";
  if (current < pairs.length || unsent || failed.size) return;
  const next = new URL(location);
  next.searchParams.set("skip", Number(next.searchParams.get("skip")) + pairs.length - answers.size);
  location.assign(next);
}

function send(pair, address, decision, onFailure) {
  const message = pair.querySelector("[role=alert]");
  unsent++;
  sending = sending.then(async () => {
    const body = new URLSearchParams({ decision });
    const reply = await fetch(address, { method: "POST", body }).catch(() => null);
    message.hidden = Boolean(reply?.ok);
    if (!reply?.ok) {
      message.textContent = `This was not saved: ${reply ? await reply.text() : "the server does not answer"}`;
      failed.add(pair);
      onFailure?.();
    }
    unsent--;
    show();
  });
}

function goBack() {
  const pair = pairs[--current];
  if (answers.has(pair)) send(pair, pair.dataset.undo, answers.get(pair));
  answers.delete(pair);
}

function answer(pair, button) {
  failed.delete(pair);
  if (pair === pairs[current]) current++;
  if (!button.value) return;
  answers.set(pair, button.dataset.id);
  send(pair, pair.getAttribute("action"), button.value, () => answers.delete(pair));
}

for (const pair of pairs) {
  pair.addEventListener("click", (event) => {
    const button = event.target.closest("[data-key]");
    if (!button) return;
    event.preventDefault();
    if (event.detail > 1) return; // The second click of a double one would answer an unseen pair.
    if (button.dataset.key === "b") goBack();
    else answer(pair, button);
    show();
  });
}

if (pairs.length) {
  show();
  addEventListener("beforeunload", (event) => unsent && event.preventDefault());
  // A download or another page waits for the answers, so that it has them.
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href]");
    if (!link || !unsent || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    sending.then(() => failed.size || location.assign(link.href));
  });
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.target.closest("input")) return;
    [...(pairs[current]?.querySelectorAll("[data-key]") ?? [])].find((each) => each.dataset.key === event.key)?.click();
  });
}
