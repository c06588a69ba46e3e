"use strict";
// Text reaches the page as text nodes alone, never as markup.
const { examples, lists } = JSON.parse(document.getElementById("library").textContent);
const dialog = document.querySelector("dialog");
const BATCH = 100;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function marked(text, marks, stress) {
  const letters = Array.from(text); // Spans count code points.
  const cuts = [...new Set([0, letters.length, ...marks.flatMap(([start, end]) => [start, end])])];
  cuts.sort((a, b) => a - b);
  const mark = (found, kind, piece) =>
    element("mark", kind + (found.some(([, , error]) => stress(error)) ? "" : " aside"), piece);
  return cuts.flatMap((cut, at) => {
    const gaps = marks.filter(([start, end]) => start === cut && end === cut);
    const over = marks.filter(([start, end]) => start <= cut && cut < end);
    const piece = letters.slice(cut, cuts[at + 1]).join("");
    return [gaps.length ? mark(gaps, "gap", "") : "", over.length ? mark(over, "span", piece) : piece];
  });
}

function card([number, ...focus]) {
  const [segment, system, judge, passages, errors] = examples[number];
  const stress = (error) => !focus.length || focus.includes(error);
  const rows = passages.flatMap(([label, text, language, marks, corrected]) => {
    const line = element("dd", corrected ? "corrected" : "", ...marked(text, marks, stress));
    Object.assign(line, { lang: language.replace("_", "-"), dir: "auto" });
    return [element("dt", "", label), line];
  });
  return element(
    "article", "",
    element("h4", "", `Segment ${segment}`, element("span", "", [system, judge].filter(Boolean).join(" · "))),
    element("dl", "", ...rows),
    element("ul", "", ...errors.map((error, at) => element("li", stress(at) ? "" : "aside", error))),
  );
}

function fill(container, hits) {
  container.append(...hits.slice(0, BATCH).map(card));
  if (hits.length <= BATCH) return;
  const more = element("button", "more", `Show more (${(hits.length - BATCH).toLocaleString("en")} left)`);
  more.onclick = () => { more.remove(); fill(container, hits.slice(BATCH)); };
  container.append(more);
}

function open(button) {
  const [total, hits] = lists[button.dataset.list];
  const cell = button.closest("td");
  const column = cell && cell.closest("table").tHead.rows[0].cells[cell.cellIndex].textContent;
  const headings = [button.closest("details").querySelector("h2"), button.closest("section").querySelector("h3")];
  const all = `${total.toLocaleString("en")} example${total === 1 ? "" : "s"}`;
  const texts = {
    context: [...headings.map((it) => it.textContent), column].filter(Boolean).join(" › "),
    subject: button.closest("[data-label]").dataset.label,
    extent: hits.length < total ? `The first ${hits.length} of ${all}. A report with filters holds more.` : all,
  };
  for (const [id, text] of Object.entries(texts)) document.getElementById(id).textContent = text;
  const container = document.getElementById("examples");
  container.replaceChildren();
  fill(container, hits);
  dialog.showModal();
  container.scrollTop = 0;
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.list) open(target);
  else if (target === dialog) dialog.close();
  else if (target.matches("nav a")) document.querySelector(target.hash).open = true;
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("circle")) return;
  event.preventDefault(); // Or the same key would press the dialog's button.
  open(event.target);
});
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((it) => { it.open = true; }));
for (const gallery of document.querySelectorAll("[data-gallery]")) fill(gallery, lists[gallery.dataset.gallery][1]);
