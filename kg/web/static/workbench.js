"use strict";

const upload = () => document.querySelector("#upload, #references");
document.addEventListener("dragover", (event) => upload() && event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!upload() || !event.dataTransfer.files.length) return; // Dropped text goes into its box.
  event.preventDefault();
  upload().querySelector("[type=file]").files = event.dataTransfer.files;
  upload().submit();
});

// During a build the page is brought up to date in place, since a reload would cancel a download.
async function followBuild() {
  while (document.getElementById("reloads")) {
    await new Promise((resolve) => setTimeout(resolve, 500));
    const text = await fetch(location.href).then((reply) => reply.text(), () => "");
    const main = new DOMParser().parseFromString(text, "text/html").querySelector("main");
    if (main) document.querySelector("main").replaceWith(main);
  }
}
followBuild();

// One pair shows at a time. An answer is sent in the background, in order, while the next shows.
const pairs = [...document.querySelectorAll(".pair")];
const answers = new Map(); // The id of each answered pair's decision.
const failed = new Set(); // These pairs stay on the screen until they are answered or skipped.
let [current, unsent, sending] = [0, 0, Promise.resolve()];

const active = () => pairs.find((pair) => failed.has(pair)) ?? pairs[current]; // It has the keys.

// The address has the last answer, so that it can be taken back on the next page, or after Back.
function noteLastAnswer() {
  const address = new URL(location);
  address.searchParams.set("last", [...answers.values()].at(-1) ?? "");
  history.replaceState(null, "", address);
}

function show() {
  for (const [at, pair] of pairs.entries()) {
    pair.hidden = at !== current && !failed.has(pair);
    pair.ariaCurrent = pair === active() ? "true" : null;
  }
  document.getElementById("last")?.toggleAttribute("hidden", current > 0);
  document.getElementById("unsent").textContent = unsent ? `Saving ${unsent}…` : "";
  if (current < pairs.length || unsent || failed.size) return;
  const next = new URL(location);
  next.searchParams.set("skip", Number(next.searchParams.get("skip")) + pairs.length - answers.size);
  location.replace(next);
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
    noteLastAnswer();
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
    if (button.dataset.key === "b") pair === pairs[current] && goBack();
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
    sending.then(() => failed.size || link.click());
  });
}

addEventListener("pageshow", (event) => event.persisted && location.reload());
if (document.querySelector("[data-key]")) {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.target.closest("input")) return;
    const forms = [active(), current === 0 && document.getElementById("last")].filter(Boolean);
    const buttons = forms.flatMap((form) => [...form.querySelectorAll("[data-key]")]);
    buttons.find((button) => button.dataset.key === event.key.toLowerCase())?.click();
  });
}
