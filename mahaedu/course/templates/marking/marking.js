// The marking page. Marks are rows of a marks file (see marks_file.py), and store.js keeps them.

import { element } from "../../../_tools/element.js";
import { data } from "./data.js";
import { loadFramesWhenSeen } from "./files.js";
import { recall, remember, Store } from "./store.js";

const LETTERS = "abcdefghijklmnopqrstuvwxyz";
const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
const fileStem = () =>
  byId("marker")
    .value.toLowerCase()
    .match(/[\p{L}\p{N}]+/gu)
    ?.join("-") ?? "";

// A card takes one mark. An article is one card, or under a rubric has a card for each criterion.
const tabs = [...document.querySelectorAll("template")].map((template) => {
  const cards = [...template.content.querySelectorAll("[data-rows]")].map((node) => ({
    node,
    article: node.closest("article"),
    levels: [...node.querySelectorAll(".level")],
    // Only a total or the penalty for late work has a kind.
    kind: node.dataset.kind,
    rows: JSON.parse(node.dataset.rows),
    points: /** @type {HTMLInputElement} */ (node.querySelector(".points")),
    comment: /** @type {HTMLInputElement} */ (node.querySelector(".comment")),
    automatic: "automatic" in node.dataset,
    // A card that asks which file to grade has a row for each file, and takes a file's number.
    isChoice: "choice" in node.dataset,
    // A card with no ticket is in every marker's share.
    ticket: Number(node.closest("article").dataset.ticket),
  }));
  return {
    name: template.dataset.tab,
    nodes: [...template.content.children],
    cards,
    button: element("button"),
  };
});

const store = new Store();
let unsaved = false;
let tab;
let lastCard;
let comments = [];

/** A new name may be a correction, or another person at the same computer. Only they know which. */
function changeMarker() {
  const name = fileStem();
  if (!name || name === store.marker) return;
  const whose = store.marker ? `the name “${store.marker}”` : "no name";
  const question =
    `This browser has marks under ${whose} (${store.size}). Are they yours?\n\n` +
    `Choose OK to keep them under the name “${name}”, or Cancel if they are somebody else's.`;
  const areJustTyped = !store.marker && !hadMarksAtStart;
  loadMarker(name, store.size > 0 && (areJustTyped || confirm(question)));
}

/** Put a marker's marks on the cards. */
function loadMarker(name, bring) {
  store.open(name, bring);
  for (const card of tabs.flatMap((each) => each.cards)) {
    const rows = card.rows.map((row) => store.get(row));
    const marked = rows.find(Boolean);
    const chosen = rows.findIndex((row) => Number(row?.points) > 0) + 1;
    card.points.value = card.isChoice && chosen ? String(chosen) : (marked?.points ?? "");
    card.comment.value = marked?.comment ?? "";
    validate(card);
    // Late work may have joined a card that is marked already. It gets the same mark.
    const joined = card.rows.filter((_, place) => !rows[place]);
    if (marked && joined.length && !card.isChoice) {
      store.set(joined.map((row) => ({ ...row, points: marked.points, comment: marked.comment })));
    }
  }
}

// Marking

function validate(card) {
  const text = card.points.value.trim().replace(",", ".");
  const sound = text === "" || isMark(text, card);
  card.points.setAttribute("aria-invalid", !sound);
  card.given = sound ? text : "";
  card.node.classList.toggle("done", isMarked(card) || card.automatic);
  if (card.node !== card.article) showLevels(card);
  return sound;
}

function isMark(text, { kind, isChoice, node }) {
  const percentOff = /^-\s*(\d+(?:\.\d+)?)\s*%$/.exec(text);
  if (kind && percentOff) return +percentOff[1] <= 100;
  if (kind === "late") return /^0%?$/.test(text);
  if (kind === "total" && text.toUpperCase() === "EX") return true;
  return (isChoice ? /^\d+$/ : /^(\d+\.?\d*|\.\d+)$/).test(text) && +text <= +node.dataset.outOf;
}

function whatToGive({ kind, node }) {
  if (kind === "late") return "Give a percentage to take off, such as -10%, or 0 for no penalty.";
  const others = kind ? ", a percentage to take off such as -10%, or EX for excused" : "";
  return `Give a number from 0 to ${node.dataset.outOf}${others}.`;
}

const isMarked = (card) => card.given !== "" || "marked" in card.node.dataset;
const isDone = (card) => isMarked(card) || card.automatic || "optional" in card.node.dataset;

/** Show which of a criterion's levels is chosen, and what the criteria add up to. */
function showLevels({ article, levels, points }) {
  const valueOf = (box) => (box.value.trim() || box.placeholder).replace(",", ".");
  for (const level of levels)
    level.setAttribute("aria-pressed", valueOf(points) !== "" && +valueOf(points) === +level.value);
  const values = [...article.querySelectorAll(".criterion .points")].map(valueOf);
  const sum = values.reduce((total, value) => total + (+value || 0), 0);
  article.classList.toggle("done", !values.includes(""));
  const closing = article.querySelector(".closing");
  if (closing)
    closing.querySelector("output").value = `${+sum.toFixed(2)} / ${closing.dataset.outOf}`;
}

function chooseLevel(card, level) {
  if (!level) return;
  card.points.value = level.value;
  record(card);
  advance(card);
}

function record(card) {
  const sound = validate(card);
  const points = (place) =>
    card.isChoice && card.given ? String(Number(+card.given === place + 1)) : card.given;
  const comment = card.comment.value.trim();
  store.set(card.rows.map((row, place) => ({ ...row, points: points(place), comment })));
  unsaved = true;
  if (!sound) tell(whatToGive(card), true);
  else if (store.isKept) tell("");
  else tell("This browser cannot remember your marks, so save them before you leave.", true);
  count();
}

function reuse(card, comment) {
  if (!card || !comment) return;
  card.comment.value = comment.text;
  if (comment.points !== "" && comment.outOf === card.node.dataset.outOf)
    card.points.value = comment.points;
  record(card);
  card.points.focus();
  card.points.select();
}

function save() {
  const faulty = tabs.flatMap((each) => each.cards).find((card) => !validate(card));
  if (faulty) {
    show(tabs.find((each) => each.cards.includes(faulty)));
    go(faulty);
    return tell(`Not saved. ${whatToGive(faulty)}`, true);
  }
  if (!fileStem()) {
    byId("marker").focus();
    return tell("Not saved. Type your name first: it names your file.", true);
  }
  changeMarker();
  const rows = store.toSave();
  if (!rows.length) return tell("Not saved. You have not given any marks yet.", true);
  const FORMULA = /^(?=[-=+@\t\r])(?!-[\d.]+%$)/;
  const cell = (text = "") => `"${text.replace(FORMULA, "'").replaceAll('"', '""')}"`;
  const [heading, code] = data.assignment;
  const lines = [
    [...data.header, heading],
    ...rows.map((row) => [...data.header.map((name) => row[name]), code]),
  ];
  const text = "\ufeff" + lines.map((line) => line.map(cell).join(",") + "\r\n").join("");
  const link = element("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  link.download = `marks-${store.marker}.csv`;
  link.click();
  unsaved = false;
  tell(
    `Saved ${link.download} (rows: ${rows.length}). Move it into the assignment's folder, in place of any earlier one, and grade again.`,
  );
}

// What is on the screen

function tell(text, fault = false) {
  byId("status").textContent = text;
  byId("status").classList.toggle("fault", fault);
}

function share(each) {
  const parts = Math.max(1, Math.floor(+byId("parts").value));
  const part = Math.min(parts, Math.max(1, Math.floor(+byId("part").value)));
  const isMine = ({ ticket }) => Number.isNaN(ticket) || ticket % parts === part - 1;
  const mine = each.cards.filter((card) => !card.automatic && isMine(card));
  return byId("all").checked ? [...mine, ...each.cards.filter((card) => card.automatic)] : mine;
}

const articlesOf = (cards) => [...new Set(cards.map((card) => card.article))];

function count() {
  for (const each of tabs) {
    const left = articlesOf(share(each).filter((card) => !isDone(card))).length;
    each.button.replaceChildren(`${each.name} `, element("small", {}, left ? `${left} left` : "✓"));
    each.button.setAttribute("aria-current", each === tab);
  }
}

// A comment keeps its letter while the question is open.
function listComments() {
  const used = tab.cards.flatMap(({ node, comment, given }) =>
    [
      ...[...node.querySelectorAll(".earlier")].map(({ dataset }) => [
        dataset.comment,
        dataset.points,
      ]),
      [comment.value.trim(), given],
    ].map(([text, points]) => ({ text, points, outOf: node.dataset.outOf })),
  );
  for (const comment of used.filter(({ text }) => text)) {
    const known = comments.find(({ text }) => text === comment.text);
    if (!known) comments.push(comment);
    else if (known.points === "") Object.assign(known, comment);
  }
  const labels = comments.map(({ text, points }) => (points === "" ? text : `${text} (${points})`));
  const items = [...byId("comments").children];
  if (String(labels) === String(items.map((item) => item.textContent))) return;
  byId("comments").replaceChildren(
    ...comments.map((comment, place) => {
      const item = element("li");
      item.append(element("button", { onclick: () => reuse(lastCard, comment) }, labels[place]));
      return item;
    }),
  );
  byId("suggestions").replaceChildren(...comments.map(({ text }) => new Option(text)));
}

function show(next) {
  if (next !== tab) [comments, lastCard] = [[], undefined];
  tab = next;
  const cards = articlesOf(share(tab));
  const nothing = element(
    "p",
    { className: "nothing", tabIndex: -1 },
    "Nothing here needs your mark.",
  );
  const prompt = tab.nodes.filter((node) => node.matches(".prompt"));
  byId("question").replaceChildren(...prompt, ...(cards.length ? cards : [nothing]));
  listComments();
  count();
}

function go(card) {
  if (!card) return;
  for (const node of [card.article, card.node]) node.scrollIntoView({ block: "nearest" });
  const box = isClosing(card) ? card.comment : card.points;
  box.focus();
  box.select();
}

/** Whether it is the comment on the whole that follows a rubric's criteria. */
const isClosing = (card) => card.node.matches(".closing");

/** Go to the next card that has no mark, stopping at this student's closing comment on the way. */
function advance(card) {
  const cards = share(tab);
  const place = cards.indexOf(card);
  const next = [...cards.slice(place + 1), ...cards.slice(0, place)].find(
    (other) => !isDone(other) || (isClosing(other) && other.article === card.article),
  );
  listComments();
  if (next) go(next);
  else if (isDone(card)) tell("This question is marked. Go on to the next, or save.");
}

function openTab(next) {
  if (!next) return;
  show(next);
  const cards = share(tab);
  go(cards.find((card) => !isDone(card)) ?? cards[0]);
  document.querySelector(".nothing")?.focus();
}

function onKey(event, card) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const cards = share(tab);
  const place = cards.indexOf(card);
  const inPoints = event.target === card.points;
  if (event.key === "Enter") {
    if (!validate(card)) return;
    advance(card);
  } else if ((inPoints || isClosing(card)) && ["ArrowDown", "ArrowUp"].includes(event.key)) {
    go(cards[place + (event.key === "ArrowDown" ? 1 : -1)]);
  } else if (inPoints && !card.kind && event.key.length === 1 && LETTERS.includes(event.key)) {
    const chosen = LETTERS.indexOf(event.key);
    if (card.levels.length) chooseLevel(card, card.levels[chosen]);
    else reuse(card, comments[chosen]);
  } else return;
  event.preventDefault();
}

/** The keys that work wherever the focus is. */
function onPageKey(event) {
  const isTyping = event.target.closest?.(".comment, #marker");
  if (event.key === "s" && (event.ctrlKey || event.metaKey)) {
    save();
  } else if ((event.key === "]" || event.key === "[") && !isTyping && !event.metaKey) {
    // Ctrl and Alt are allowed, since many keyboards need AltGr for the brackets.
    openTab(tabs[tabs.indexOf(tab) + (event.key === "]" ? 1 : -1)]);
  } else return;
  event.preventDefault();
}

function onMissingPicture({ target }) {
  const text =
    "A picture is missing. Put the folder marking-files beside this page, and reload it.";
  if (target.matches("img")) target.replaceWith(element("p", { className: "why" }, text));
}

// Start

loadFramesWhenSeen();

const OPTIONS = {
  marker: "value",
  anonymous: "checked",
  all: "checked",
  part: "value",
  parts: "value",
};

function applyOptions() {
  remember(
    "options",
    Object.fromEntries(Object.entries(OPTIONS).map(([id, field]) => [id, byId(id)[field]])),
  );
  document.body.classList.toggle("anonymous", byId("anonymous").checked);
  changeMarker();
  if (tab) show(tab);
}

for (const [id, value] of Object.entries(recall("options"))) byId(id)[OPTIONS[id]] = value;
for (const id of Object.keys(OPTIONS)) byId(id).addEventListener("change", applyOptions);
for (const each of tabs) {
  each.button.addEventListener("click", () => openTab(each));
  byId("tabs").append(each.button);
  for (const card of each.cards) {
    card.node.addEventListener("input", () => record(card));
    card.node.addEventListener("change", listComments);
    card.node.addEventListener("focusin", () => (lastCard = card));
    for (const level of card.levels)
      level.addEventListener("click", () => chooseLevel(card, level));
    for (const box of [card.points, card.comment])
      box.addEventListener("keydown", (event) => onKey(event, card));
  }
}
byId("save").addEventListener("click", save);
byId("question").addEventListener("click", ({ target }) =>
  target.closest("img")?.classList.toggle("large"),
);
byId("question").addEventListener("error", onMissingPicture, true);
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
addEventListener("keydown", onPageKey);
loadMarker(fileStem(), false);
const hadMarksAtStart = store.size > 0;
applyOptions();
openTab(
  tabs.find((each) => share(each).some((card) => !isDone(card))) ??
    tabs.find((each) => share(each).length) ??
    tabs[0],
);
