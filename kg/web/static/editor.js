"use strict";

const form = document.getElementById("editor");
const field = form.elements.query;

field.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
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

// YASGUI marks a prefix that is not declared as an error.
function declared(text, prefixes) {
  const isLacking = (name) => new RegExp(`\\b${name}:`).test(text) && !new RegExp(`prefix\\s+${name}:`, "i").test(text);
  return Object.keys(prefixes).filter(isLacking).map((name) => `PREFIX ${name}: <${prefixes[name]}>\n`).join("") + text;
}

function upgrade(settings) {
  const isShared = new URLSearchParams(location.search).has("query");
  // YASGUI adds the edited query to the address as it is, so the first one must leave it.
  if (isShared) history.replaceState(null, "", location.pathname);
  completeFrom(settings);
  document.getElementById("rich").hidden = false;
  Yasgui.Yasqe.defaults.value = declared(field.value, settings.prefixes);
  const yasgui = new Yasgui(document.getElementById("yasgui"), {
    requestConfig: { endpoint: form.action },
    copyEndpointOnNewTab: true,
    // A link's query must not replace, or hide behind, the tabs of an earlier visit.
    persistenceId: isShared ? null : `bibkg ${form.action}`,
  });
  if (isShared || field.value !== field.defaultValue) yasgui.getTab().setQuery(Yasgui.Yasqe.defaults.value);
  document.getElementById("plain").hidden = true;
  if (settings.answer) yasgui.getTab().getYasr().setResponse({ data: settings.answer, contentType: "application/sparql-results+json", status: 200 });
  else if (isShared) yasgui.getTab().query().catch(() => {});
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
