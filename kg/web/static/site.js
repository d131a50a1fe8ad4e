"use strict";

// Filters and search of the static site, which has no server to ask.
const MAX_HITS = 200;
const count = document.getElementById("count");
const fold = (text) => text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "").replace(/([aou])e/g, "$1");
const wordsOf = (text) => fold(text).match(/[\p{L}\p{N}]+/gu) ?? [];
const hasAll = (text, words) => ((folded) => words.every((word) => folded.includes(word)))(fold(text));
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function narrow(form) {
  const { since, until, kind, hidePreprints, words } = Object.fromEntries(new FormData(form));
  const wanted = wordsOf(words);
  let shown = 0;
  for (const section of document.querySelectorAll("[data-year]")) {
    const year = Number(section.dataset.year);
    const isInYears = (!since || year >= since) && (!until || (year && year <= until));
    const before = shown;
    for (const item of section.querySelectorAll("li")) {
      const isOfKind = (!kind || item.dataset.kind === kind) && !(hidePreprints && "superseded" in item.dataset);
      item.hidden = !(isInYears && isOfKind && hasAll(`${item.textContent} ${item.dataset.keywords}`, wanted));
      shown += !item.hidden;
    }
    section.hidden = shown === before;
  }
  count.textContent = counted(shown, "publication");
}

function search(list, text) {
  const wanted = wordsOf(text);
  const hits = wanted.length ? ENTRIES.filter((entry) => hasAll(entry.slice(1).join(" "), wanted)) : [];
  document.querySelector("[name=q]").value = text;
  count.textContent = counted(hits.length, "result") + (hits.length > MAX_HITS ? `, of which these are the first ${MAX_HITS}` : "");
  for (const [path, label, detail] of hits.slice(0, MAX_HITS)) {
    list.appendChild(document.createElement("li")).append(
      Object.assign(document.createElement("a"), { className: "title", href: `${path}.html`, textContent: label }),
      Object.assign(document.createElement("div"), { className: "where", textContent: detail }),
    );
  }
}

const filters = document.getElementById("filters");
if (filters) {
  filters.hidden = false;
  filters.addEventListener("input", () => narrow(filters));
  filters.addEventListener("submit", (event) => event.preventDefault());
}
const hits = document.getElementById("hits");
if (hits) search(hits, new URLSearchParams(location.search).get("q") ?? "");
