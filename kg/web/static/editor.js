"use strict";

const RESULTS = "application/sparql-results+json";
const form = document.getElementById("editor");
const field = form.elements.query;

field.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});

// The text is kept with its entry in the history, so that it outlasts Back and a reload.
field.addEventListener("input", () => history.replaceState({ text: field.value }, ""));
field.value = history.state?.text ?? field.value;

let insert = (text) => {
  field.focus();
  field.setRangeText(text, field.selectionStart, field.selectionEnd, "end");
  field.dispatchEvent(new Event("input"));
};
const picker = document.getElementById("picker");
picker.hidden = false;
picker.addEventListener("pick", ({ target, detail }) => {
  target.value = "";
  insert(`<${detail.iri}>`);
});

if (field.dataset.line) {
  const before = field.value.split("\n").slice(0, field.dataset.line - 1);
  const at = before.reduce((sum, line) => sum + line.length + 1, field.dataset.column - 1);
  field.focus();
  field.setSelectionRange(at, at + 1);
}

function load(tag, properties, { integrity }) {
  return new Promise((onload, onerror) => {
    const shared = { integrity, crossOrigin: "anonymous", onload, onerror };
    document.head.append(Object.assign(document.createElement(tag), shared, properties));
  });
}

// YASGUI's own completers ask outside services.
function completeFrom({ prefixes, properties, classes }) {
  const { Yasqe } = Yasgui;
  const declarations = Object.entries(prefixes).map(([name, iri]) => `${name}: <${iri}>`);
  for (const [name, terms] of [["prefixes", declarations], ["property", properties], ["class", classes]]) {
    Yasqe.forkAutocompleter(name, { name: `kg-${name}`, bulk: true, autoShow: true, persistenceId: null, get: () => terms });
  }
  Yasqe.defaults.autocompleters = ["variables", "kg-prefixes", "kg-property", "kg-class"];
}

// YASGUI marks a prefix that is not declared as an error, so its parser starts with ours.
function predeclare(prefixes) {
  const { Yasqe } = Yasgui;
  const makeMode = Yasqe.modes.sparql11;
  Yasqe.modes.sparql11 = (...options) => {
    const mode = makeMode(...options);
    return { ...mode, startState: () => ({ ...mode.startState(), prefixes: { ...prefixes } }) };
  };
}

// Gives each tab a place, above its table, for the chart, hint and plan that come with a result.
const notesOf = new WeakMap();
function follow(tab) {
  if (!tab?.getYasqe() || notesOf.has(tab)) return;
  const [editor, notes] = [tab.getYasqe(), document.createElement("div")];
  notesOf.set(tab, notes);
  tab.getYasr().rootEl.before(notes);
  editor.on("queryResponse", (_, reply) => {
    const isJson = reply?.headers?.get("Content-Type")?.startsWith(RESULTS);
    notes.innerHTML = (isJson && JSON.parse(reply.content).notes) || "";
    const hint = !isJson && reply?.headers?.get("Query-Hint");
    if (hint) notes.append(Object.assign(document.createElement("p"), { className: "warning", textContent: decodeURIComponent(hint) }));
  });
  editor.on("changes", () => tab.handleYasqeBlur(editor)); // By itself, it saves only on blur.
}

function upgrade(settings) {
  const isShared = new URLSearchParams(location.search).has("query");
  const text = field.value;
  const plain = document.getElementById("plain");
  // YASGUI adds the edited query to the address as it is, so the first one must leave it.
  history.replaceState(null, "", isShared ? location.pathname : location.href);
  completeFrom(settings);
  predeclare(settings.prefixes);
  // YASGUI reads a shared link, whose query is in the fragment, only when it starts.
  addEventListener("hashchange", () => location.hash.includes("query=") && location.reload());
  document.getElementById("rich").hidden = false;
  Yasgui.Yasqe.defaults.value = isShared ? "" : text;
  const yasgui = new Yasgui(document.getElementById("yasgui"), {
    requestConfig: { endpoint: form.action, headers: { Prefer: "notes" } },
    copyEndpointOnNewTab: true,
    persistenceId: `bibkg ${form.action}`,
  });
  if (isShared || field.value !== field.defaultValue) {
    // A link's query must not replace that of an earlier visit.
    if (![text, ""].includes(yasgui.getTab().getQuery())) yasgui.addTab(true);
    yasgui.getTab().setQuery(text);
  }
  follow(yasgui.getTab());
  for (const name of ["focusin", "pointerdown"]) yasgui.rootEl.addEventListener(name, () => follow(yasgui.getTab()), true);
  document.querySelector("#rich > p a").addEventListener("click", ({ target }) => {
    target.search = new URLSearchParams({ plain: 1, query: yasgui.getTab().getQuery() });
  });
  insert = (iri) => {
    yasgui.getTab().getYasqe().focus();
    yasgui.getTab().getYasqe().replaceSelection(iri);
  };

  // The server has run a linked query. Its page of the result stays, unless YASGUI can have it all.
  form.hidden = true;
  if (settings.answer) {
    yasgui.getTab().getYasr().setResponse({ data: settings.answer, contentType: RESULTS, status: 200 });
    notesOf.get(yasgui.getTab()).append(document.getElementById("notes"));
    plain.hidden = true;
  }
  for (const name of ["query", "tabAdd", "tabSelect"]) yasgui.on(name, () => (plain.hidden = true));
  document.getElementById("yasgui").addEventListener("click", ({ target }) => {
    const link = target.closest("a[href]");
    if (link?.href.startsWith(settings.base)) link.href = new URL(link.href.slice(settings.base.length), form.action);
  });
}

const settings = JSON.parse(document.getElementById("yasgui-settings")?.textContent ?? "null");
if (settings) {
  const { js, css } = settings;
  const assets = [load("script", { src: js.url }, js), load("link", { rel: "stylesheet", href: css.url }, css)];
  // If they do not load, the form is the editor.
  Promise.all(assets).then(() => upgrade(settings), () => {});
}
