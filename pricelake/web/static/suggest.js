// Suggestions under the search box, as an ARIA combobox. Every page works without this file.
const box = document.querySelector("input[data-suggest]");
const list = document.getElementById("suggestions");
let asking;

function show(suggestions) {
  list.replaceChildren(...suggestions.map((text, place) => {
    const option = document.createElement("li");
    Object.assign(option, { id: `suggestion-${place}`, role: "option", textContent: text });
    return option;
  }));
  list.hidden = !suggestions.length;
  box.ariaExpanded = String(!list.hidden);
  box.removeAttribute("aria-activedescendant");
}

function close() {
  asking?.abort();
  show([]);
}

function move(step) {
  const options = [...list.children];
  const now = options.findIndex((option) => option.ariaSelected === "true");
  const next = options.at((now < 0 && step < 0 ? -1 : now + step) % options.length);
  for (const option of options) option.ariaSelected = String(option === next);
  box.setAttribute("aria-activedescendant", next.id);
  box.value = next.textContent;
}

Object.assign(box, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false" });
box.setAttribute("aria-controls", list.id);
box.addEventListener("blur", close);

box.addEventListener("input", async () => {
  asking?.abort();
  asking = new AbortController();
  const url = `${box.dataset.suggest}?${new URLSearchParams({ q: box.value })}`;
  try {
    const reply = await fetch(url, { signal: asking.signal });
    show(reply.ok ? (await reply.json()).suggestions : []);
  } catch (error) {
    if (error.name !== "AbortError") show([]);
  }
});

box.addEventListener("keydown", (event) => {
  const act = { ArrowDown: () => move(1), ArrowUp: () => move(-1), Escape: close }[event.key];
  if (act && !list.hidden) {
    event.preventDefault();
    act();
  }
});

// On mousedown, because the box's blur would close the list before a click arrived.
list.addEventListener("mousedown", (event) => {
  event.preventDefault();
  if (event.target !== list) {
    box.value = event.target.textContent;
    box.form.requestSubmit();
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input, select")) {
    event.preventDefault();
    box.select();
    box.focus();
  }
});
