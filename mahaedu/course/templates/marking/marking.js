// Marks are rows of a marks file (see marks_file.py). They stay in the browser until they are saved.
const data = JSON.parse(document.getElementById("data").textContent);
const CHECK = data.header.at(-1);
const LETTERS = "abcdefghijklmnopqrstuvwxyz";
const byId = (id) => document.getElementById(id);
const element = (tag, text = "") => Object.assign(document.createElement(tag), { textContent: text });

// A row of a later round takes the place of this marker's earlier row for the same work.
const keyOf = (row) => `${row.question} ${row[CHECK].split("-").slice(0, 3).join("-") || row.id}`;
const fileStem = () => byId("marker").value.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join("-") ?? "";
const isOwnFile = (name) => name.toLowerCase().replace(/ ?\(\d+\)/, "") === `marks-${fileStem()}.csv`;

const tabs = [...document.querySelectorAll("template")].map((template) => {
  const cards = [...template.content.querySelectorAll("article")].map((node) => ({
    node,
    rows: JSON.parse(node.dataset.rows),
    points: node.querySelector(".points"),
    comment: node.querySelector(".comment"),
    automatic: "automatic" in node.dataset,
  }));
  return { name: template.dataset.tab, nodes: [...template.content.children], cards, button: element("button") };
});

let marker = ""; // whose edits are loaded
let inFile = {}; // this marker's rows, as the grader last read them
let edits = {}; // what they have changed since
let unsaved = false;
let tab;
let lastCard;
let comments = [];

// Storage

function recall(name) {
  try {
    return JSON.parse(localStorage.getItem(`mahaedu-marking-${data.course}-${name}`)) ?? {};
  } catch {
    return {};
  }
}

function remember(name, value) {
  try {
    localStorage.setItem(`mahaedu-marking-${data.course}-${name}`, JSON.stringify(value));
  } catch {
    tell("This browser keeps nothing between visits, so save your marks before you leave.", true);
  }
}

function loadMarker() {
  const unnamed = marker ? {} : edits; // Marks typed before the name go with it.
  if (!marker && fileStem() && Object.keys(unnamed).length) remember("by-", {});
  marker = fileStem();
  const own = Object.keys(data.files).filter(isOwnFile);
  inFile = Object.fromEntries(own.flatMap((name) => data.files[name]).map((row) => [keyOf(row), row]));
  edits = { ...recall(`by-${marker}`), ...unnamed };
  for (const [key, row] of Object.entries(edits)) {
    if (["points", "comment", CHECK].every((name) => inFile[key]?.[name] === row[name])) delete edits[key];
  }
  remember(`by-${marker}`, edits);
  for (const card of tabs.flatMap((each) => each.cards)) {
    const key = keyOf(card.rows[0]);
    const row = edits[key] ?? inFile[key];
    const counts = row?.[CHECK] === card.rows[0][CHECK];
    card.points.value = counts ? row.points : "";
    card.comment.value = counts ? row.comment : "";
    validate(card);
  }
}

// Marking

function validate(card) {
  const text = card.points.value.trim().replace(",", ".");
  const sound = text === "" || (/^(\d+\.?\d*|\.\d+)$/.test(text) && +text <= +card.node.dataset.outOf);
  card.points.setAttribute("aria-invalid", !sound);
  card.given = sound ? text : "";
  card.node.classList.toggle("done", isDone(card));
  return sound;
}

const isDone = (card) => card.given !== "" || card.automatic || "marked" in card.node.dataset;

function record(card) {
  const sound = validate(card);
  const mark = { points: card.given, comment: card.comment.value.trim() };
  const changed = Object.fromEntries(card.rows.map((row) => [keyOf(row), { ...row, ...mark }]));
  edits = { ...edits, ...recall(`by-${marker}`), ...changed }; // Another tab may be marking too.
  unsaved = true;
  tell(sound ? "" : `Give a number from 0 to ${card.node.dataset.outOf}.`, !sound);
  remember(`by-${marker}`, edits);
  count();
}

function reuse(card, comment) {
  if (!card || !comment) return;
  card.comment.value = comment.text;
  if (comment.points !== "" && comment.outOf === card.node.dataset.outOf) card.points.value = comment.points;
  record(card);
  card.points.focus();
  card.points.select();
}

function save() {
  const all = tabs.flatMap((each) => each.cards.map((card) => [each, card]));
  const [faultyTab, faulty] = all.find(([, card]) => !validate(card)) ?? [];
  if (faulty) {
    show(faultyTab);
    go(faulty);
    return tell(`Not saved. Give a number from 0 to ${faulty.node.dataset.outOf}.`, true);
  }
  if (!fileStem()) {
    byId("marker").focus();
    return tell("Not saved. Type your name first: it names your file.", true);
  }
  if (fileStem() !== marker) loadMarker();
  const mine = { ...inFile, ...edits, ...recall(`by-${marker}`) };
  const rows = Object.values(mine).filter((row) => row.points !== "" || row.comment !== "");
  const cell = (text = "") => `"${text.replace(/^(?=[-=+@\t\r])/, "'").replaceAll('"', '""')}"`;
  const lines = [data.header, ...rows.map((row) => data.header.map((name) => row[name]))];
  const text = "\ufeff" + lines.map((line) => line.map(cell).join(",") + "\r\n").join("");
  const link = element("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  link.download = `marks-${marker}.csv`;
  link.click();
  unsaved = false;
  tell(`Saved ${link.download} (rows: ${rows.length}). Put it in the course folder, in place of any earlier one, and grade again.`);
}

// What is on the screen

function tell(text, fault = false) {
  byId("status").textContent = text;
  byId("status").classList.toggle("fault", fault);
}

function share(each) {
  const parts = Math.max(1, Math.floor(byId("parts").value));
  const part = Math.min(parts, Math.max(1, Math.floor(byId("part").value)));
  const mine = each.cards.filter((card) => !card.automatic).filter((_, place) => place % parts === part - 1);
  return byId("all").checked ? [...mine, ...each.cards.filter((card) => card.automatic)] : mine;
}

function count() {
  for (const each of tabs) {
    const left = share(each).filter((card) => !isDone(card)).length;
    each.button.replaceChildren(`${each.name} `, element("small", left ? `${left} left` : "✓"));
    each.button.setAttribute("aria-current", each === tab);
  }
}

// A comment keeps its letter while the question is open.
function listComments() {
  const used = tab.cards.flatMap(({ node, comment, given }) => [
    ...[...node.querySelectorAll(".earlier")].map(({ dataset }) => [dataset.comment, dataset.points]),
    [comment.value.trim(), given],
  ].map(([text, points]) => ({ text, points, outOf: node.dataset.outOf })));
  for (const comment of used.filter(({ text }) => text)) {
    const known = comments.find(({ text }) => text === comment.text);
    if (!known) comments.push(comment);
    else if (known.points === "") Object.assign(known, comment);
  }
  const labels = comments.map(({ text, points }) => (points === "" ? text : `${text} (${points})`));
  const items = [...byId("comments").children];
  if (String(labels) === String(items.map((item) => item.textContent))) return;
  byId("comments").replaceChildren(...comments.map((comment, place) => {
    const item = element("li");
    item.append(Object.assign(element("button", labels[place]), { onclick: () => reuse(lastCard, comment) }));
    return item;
  }));
  byId("suggestions").replaceChildren(...comments.map(({ text }) => new Option(text)));
}

function show(next) {
  if (next !== tab) [comments, lastCard] = [[], undefined];
  tab = next;
  const cards = share(tab).map((card) => card.node);
  const nothing = element("p", "Nothing here needs your mark.");
  const prompt = tab.nodes.filter((node) => node.className === "prompt");
  byId("question").replaceChildren(...prompt, ...(cards.length ? cards : [nothing]));
  listComments();
  count();
}

function go(card) {
  if (!card) return;
  card.node.scrollIntoView({ block: "nearest" });
  card.points.focus();
  card.points.select();
}

function open(next) {
  if (!next) return;
  show(next);
  const cards = share(tab);
  go(cards.find((card) => !isDone(card)) ?? cards[0]);
}

function onKey(event, card) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) {
    if (!"[]".includes(event.key)) return; // Many keyboards need AltGr for the brackets.
  }
  const cards = share(tab);
  const place = cards.indexOf(card);
  const inPoints = event.target === card.points;
  if (event.key === "Enter") {
    if (!validate(card)) return;
    const next = [...cards.slice(place + 1), ...cards.slice(0, place)].find((other) => !isDone(other));
    listComments();
    if (next) go(next);
    else if (isDone(card)) tell("This question is marked. Go on to the next, or save.");
  } else if (inPoints && (event.key === "ArrowDown" || event.key === "ArrowUp")) {
    go(cards[place + (event.key === "ArrowDown" ? 1 : -1)]);
  } else if (inPoints && (event.key === "]" || event.key === "[")) {
    open(tabs[tabs.indexOf(tab) + (event.key === "]" ? 1 : -1)]);
  } else if (inPoints && event.key.length === 1 && LETTERS.includes(event.key)) {
    reuse(card, comments[LETTERS.indexOf(event.key)]);
  } else return;
  event.preventDefault();
}

// Start

const OPTIONS = { marker: "value", anonymous: "checked", all: "checked", part: "value", parts: "value" };

function applyOptions() {
  remember("options", Object.fromEntries(Object.entries(OPTIONS).map(([id, field]) => [id, byId(id)[field]])));
  document.body.classList.toggle("anonymous", byId("anonymous").checked);
  if (fileStem() !== marker) loadMarker();
  if (tab) show(tab);
}

for (const [id, value] of Object.entries(recall("options"))) byId(id)[OPTIONS[id]] = value;
for (const id of Object.keys(OPTIONS)) byId(id).addEventListener("change", applyOptions);
for (const each of tabs) {
  each.button.addEventListener("click", () => open(each));
  byId("tabs").append(each.button);
  for (const card of each.cards) {
    card.node.addEventListener("input", () => record(card));
    card.node.addEventListener("change", listComments);
    card.node.addEventListener("focusin", () => (lastCard = card));
    for (const box of [card.points, card.comment]) box.addEventListener("keydown", (event) => onKey(event, card));
  }
}
byId("save").addEventListener("click", save);
byId("question").addEventListener("click", ({ target }) => target.matches("img") && target.classList.toggle("large"));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  save();
});
loadMarker();
applyOptions();
open(tabs.find((each) => share(each).some((card) => !isDone(card))) ?? tabs[0]);
