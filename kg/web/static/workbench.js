"use strict";

const upload = document.getElementById("upload");
if (upload) {
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    upload.elements.files.files = event.dataTransfer.files;
    upload.submit();
  });
}

// One pair shows at a time. An answer is sent in the background, in order, while the next shows.
const pairs = [...document.querySelectorAll(".pair")];
let [current, skipped, sending] = [0, 0, Promise.resolve()];

function showCurrent() {
  pairs.forEach((pair, at) => (pair.hidden = at !== current));
  if (current < pairs.length) return;
  const next = new URL(location);
  next.searchParams.set("skip", Number(next.searchParams.get("skip")) + skipped);
  sending.then(() => location.assign(next));
}

async function send(form, body) {
  const reply = await fetch(form.getAttribute("action"), { method: "POST", body }).catch(() => null);
  if (reply?.ok) return;
  const cause = reply ? await reply.text() : "the server does not answer";
  Object.assign(document.getElementById("failure"), { hidden: false, textContent: `An answer was not saved: ${cause}` });
}

for (const pair of pairs) {
  pair.addEventListener("click", (event) => {
    const button = event.target.closest("[data-key]");
    if (!button) return;
    event.preventDefault();
    if (button.value) {
      const body = new URLSearchParams(new FormData(pair, button));
      document.body.dataset.unsent = Number(document.body.dataset.unsent ?? 0) + 1;
      sending = sending.then(() => send(pair, body)).then(() => document.body.dataset.unsent--);
    } else skipped++;
    current++;
    showCurrent();
  });
}

if (pairs.length) {
  showCurrent();
  addEventListener("beforeunload", (event) => Number(document.body.dataset.unsent) && event.preventDefault());
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.target.closest("input")) return;
    [...(pairs[current]?.querySelectorAll("[data-key]") ?? [])].find((each) => each.dataset.key === event.key)?.click();
  });
}
