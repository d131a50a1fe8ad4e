"use strict";

// A combobox: https://www.w3.org/WAI/ARIA/apg/patterns/combobox/
function suggestFor(input, id) {
  const list = Object.assign(document.createElement("ul"), { id, className: "suggestions", hidden: true });
  let hits = [];
  let active = -1;
  let timer;
  list.setAttribute("role", "listbox");
  input.after(list);
  input.autocomplete = "off";
  input.setAttribute("role", "combobox");
  input.setAttribute("aria-controls", id);

  function show(suggestions, at = -1) {
    [hits, active] = [suggestions, at];
    list.replaceChildren(...hits.map(option));
    list.hidden = !hits.length;
    input.setAttribute("aria-expanded", !list.hidden);
    input.setAttribute("aria-activedescendant", at < 0 ? "" : `${id}-${at}`);
  }

  function option(hit, at) {
    const item = Object.assign(document.createElement("li"), { id: `${id}-${at}` });
    item.setAttribute("role", "option");
    item.setAttribute("aria-selected", at === active);
    item.append(hit.label, Object.assign(document.createElement("small"), { textContent: hit.detail }));
    item.addEventListener("mousedown", (event) => {
      event.preventDefault();
      choose(hit);
    });
    return item;
  }

  function choose(hit) {
    show([]);
    if (!input.dataset.pick) return location.assign(hit.page);
    input.value = hit.label;
    input.dataset.iri = input.dataset.pick === "iri" ? hit.iri : "";
    input.dispatchEvent(new CustomEvent("pick", { detail: hit, bubbles: true }));
  }

  async function ask() {
    const q = input.value;
    const parameters = new URLSearchParams({ q, kind: input.dataset.suggest, format: "json", pageSize: 8 });
    const reply = await fetch(`${document.body.dataset.search}?${parameters}`).catch(() => null);
    const suggestions = reply?.ok ? await reply.json() : [];
    if (q === input.value && document.activeElement === input) show(suggestions);
  }

  input.addEventListener("input", () => {
    clearTimeout(timer);
    if (input.value.trim().length > 1) timer = setTimeout(ask, 120);
    else show([]);
  });
  input.addEventListener("blur", () => show([]));
  input.addEventListener("keydown", (event) => {
    if (!hits.length) return;
    if (event.key === "ArrowDown") show(hits, (active + 1) % hits.length);
    else if (event.key === "ArrowUp") show(hits, (active > 0 ? active : hits.length) - 1);
    else if (event.key === "Enter" && (active >= 0 || !input.form)) choose(hits[Math.max(active, 0)]);
    else if (event.key === "Escape") show([]);
    else return;
    event.preventDefault();
  });
  show([]);
}

document.querySelectorAll("[data-suggest]").forEach((input, at) => suggestFor(input, `suggestions-${at}`));

// A picked entity shows as its name and is sent as its IRI, since names have namesakes.
for (const input of document.querySelectorAll("[data-iri]")) {
  input.addEventListener("input", () => (input.dataset.iri = ""));
  input.form.addEventListener("formdata", ({ formData }) => {
    const fields = [...input.form.elements].filter((field) => field.name === input.name);
    formData.delete(input.name);
    for (const field of fields) formData.append(field.name, field.dataset.iri || field.value);
  });
}

for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copy).textContent);
    button.textContent = "Copied";
  });
}
