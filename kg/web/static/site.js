"use strict";

// Filters, styles and search of the static site, which has no server to ask.
const MAX_HITS = 200;
const DATA = {}; // Each script in static/data/ adds to it.
const count = document.getElementById("count");
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

const loading = {};
function load(name) {
  const src = `${document.body.dataset.root}static/data/${name}.js`;
  return (loading[name] ??= new Promise((resolve, onerror) => {
    document.head.append(element("script", { src, onerror, onload: () => resolve(DATA[name]) }));
  }));
}

let matcher;
const find = async (text) => (await (matcher ??= load("entries").then(matcherOf)))(text);

async function search(list, text) {
  document.querySelector("[name=q]").value = text;
  const hits = wordsOf(text).length ? await find(text) : [];
  count.textContent = counted(hits.length, "result") + (hits.length > MAX_HITS ? `, of which these are the first ${MAX_HITS}` : "");
  for (const [path, label, detail] of hits.slice(0, MAX_HITS)) {
    list.appendChild(element("li")).append(
      element("a", { className: "title", href: `${path}.html`, textContent: label }),
      element("div", { className: "where", textContent: detail }),
    );
  }
}

const items = [...document.querySelectorAll("[data-year] li")];
const shownItems = () => [...document.querySelectorAll("[data-year] li:not([hidden])")];

function narrow({ since, until, kind, hidePreprints }, found) {
  for (const section of document.querySelectorAll("[data-year]")) {
    const year = Number(section.dataset.year);
    // A year that is still being typed narrows nothing.
    const isInYears = !(since.length > 3 && year < since) && !(until.length > 3 && (!year || year > until));
    for (const item of section.querySelectorAll("li")) {
      const isOfKind = (!kind || item.dataset.kind === kind) && !(hidePreprints && "superseded" in item.dataset);
      item.hidden = !(isInYears && isOfKind && (!found || found.has(item.dataset.path)));
    }
    section.hidden = !section.querySelector("li:not([hidden])");
  }
  count.textContent = counted(shownItems().length, "publication");
}

// Puts each year's references into the style's order and wording, or back if there is none.
function restyle(references) {
  const byPath = new Map(references?.map(([path, label, html], at) => [path, { label, html, at }]));
  const ordered = references ? [...items].sort((a, b) => byPath.get(a.dataset.path).at - byPath.get(b.dataset.path).at) : items;
  for (const item of ordered) {
    item.parentNode.append(item);
    item.querySelector(".styled")?.remove();
    item.querySelector(".reference").hidden = Boolean(references);
  }
  for (const [at, item] of references ? shownItems().entries() : []) {
    const { label, html } = byPath.get(item.dataset.path);
    const styled = element("div", { className: "styled", innerHTML: html });
    styled.prepend(label && `${label.replace(/\d+/, at + 1)} `);
    styled.append(" ", element("a", { className: "aside", href: item.querySelector(".title").href, textContent: "details" }));
    item.querySelector(".reference").after(styled);
  }
}

async function offerDownload(link) {
  const bibtex = await load("bibtex");
  if (link.href.startsWith("blob:")) URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob(shownItems().map((item) => bibtex[item.dataset.path]), { type: "text/plain" }));
  link.download = "publications.bib";
}

let lastTurn = 0;
async function apply(form) {
  const [turn, values, link] = [++lastTurn, Object.fromEntries(new FormData(form)), document.getElementById("download")];
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => value)).toString();
  history.replaceState(null, "", query ? `?${query}` : location.pathname);
  const wanted = [wordsOf(values.words).length && find(values.words), values.style && load(values.style), load("bibtex")];
  const [found, references] = await Promise.all(wanted);
  if (turn !== lastTurn) return;
  narrow(values, found && new Set(found.map(([path]) => path)));
  restyle(references || null);
  await offerDownload(link);
}

const filters = document.getElementById("filters");
if (filters) {
  const [given, link] = [new URLSearchParams(location.search), document.getElementById("download")];
  for (const field of filters.elements) field.value = given.get(field.name) ?? "";
  for (const field of filters.querySelectorAll("select")) field.selectedIndex = Math.max(field.selectedIndex, 0);
  const isNarrowed = [...filters.elements].some((field) => field.value);
  Object.assign(filters.parentNode, { hidden: false, open: isNarrowed || matchMedia("(min-width: 56rem)").matches });
  filters.addEventListener("input", () => apply(filters));
  filters.addEventListener("submit", (event) => event.preventDefault());
  if (isNarrowed || "built" in link.dataset) apply(filters).then(() => (link.hidden = false));
}

for (const button of document.querySelectorAll("[data-bibtex]")) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("pointerenter", () => load("bibtex")); // Safari copies only within the click.
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText((DATA.bibtex ?? (await load("bibtex")))[button.dataset.bibtex]);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy BibTeX"), 2000);
  });
}

const hits = document.getElementById("hits");
if (hits) search(hits, new URLSearchParams(location.search).get("q") ?? "");
