// An exercise on its own page: it restores the saved answers, records new ones, and has new numbers.

import { element } from "../../../_tools/element.js";
import { canTypeset, mountVariant, restoreFiles, typeset } from "./form.js";
import {
  noteCheck,
  noteSolution,
  recall,
  remember,
  sawSolution,
  showState,
  startAgain,
} from "./store.js";

const WHY_ASIDE = {
  changed:
    "You answered another version of this exercise, with different numbers or parts. That work " +
    "still counts, but it does not fit the question below. Your answers were:",
  loaded:
    "When you loaded a file, there were two sets of answers to this exercise. The set that did " +
    "not go into the boxes was:",
  again: "Your answers from before you started again",
};

/** A note that shows answers which are not in the boxes. */
function asideNote({ why, answers }, onRemove) {
  const given = Object.entries(answers).filter(([, text]) => text);
  const lines = given.map(
    ([letter, text]) => `(${letter})${text.includes("\n") ? "\n" : " "}${text}`,
  );
  const remove = element("button", { onclick: onRemove }, "Delete these answers");
  const actions = element("div", { className: "mx-actions" }, remove);
  const shown = [element("pre", {}, lines.join("\n")), actions];
  // Someone who starts again should not have the old answer in front of them.
  return why === "again"
    ? element(
        "details",
        { className: "mx-aside" },
        element("summary", {}, WHY_ASIDE[why]),
        ...shown,
      )
    : element("div", { className: "mx-aside" }, element("p", {}, WHY_ASIDE[why]), ...shown);
}

function mountExercise(root) {
  const id = root.dataset.exercise;
  const variants = JSON.parse(root.querySelector("script[type='application/json']").textContent);
  variants[0].html = root.querySelector("form").outerHTML;
  restoreFiles(variants);
  const usable = canTypeset() ? variants.length : 1;
  const badge = root.querySelector(".mx-state");
  let known; // the exercise as this tab last saw it in storage

  /** The variants that could still count as solved. */
  const unseen = () => variants.slice(0, usable).filter(({ names }) => !sawSolution(id, names));
  const isSolved = () => recall(id).state === "solved";

  function note(entry = recall(id)) {
    known = JSON.stringify(entry);
    showState(badge, entry.state);
    const canBeSolved = !root.querySelector("[type=submit]").hidden;
    root.querySelector("[data-action=again]").hidden =
      !canBeSolved || isSolved() || unseen().length > 0;
  }

  /** The saved work as this page can show it. Code fits any variant; other answers fit only one. */
  function saved({ variant, answers, aside } = recall(id)) {
    const number = variants.slice(0, usable).findIndex(({ names }) => names.includes(variant));
    if (number >= 0) return { number, answers, aside };
    const [code, rest] = [{}, {}];
    for (const [letter, text] of Object.entries(answers))
      if (text) (letter in variants[0].functions ? code : rest)[letter] = text;
    const unfitting = Object.keys(rest).length ? [{ why: "changed", answers: rest }] : [];
    return { number: 0, answers: code, aside: [...aside, ...unfitting] };
  }

  function report({ names }, { answers = null, outcome = "", solution = false }) {
    if (answers)
      remember(id, { variant: names[0], answers, typed: Date.now(), aside: saved().aside });
    if (solution) noteSolution(id, names);
    const before = recall(id).tries[names[0]];
    // To check a right answer again is not to practise again.
    if (outcome && !(outcome === "right" && before === "right"))
      noteCheck(id, names, outcome, before === "wrong" || sawSolution(id, names));
    note();
    if (outcome) root.dispatchEvent(new CustomEvent("checked", { detail: outcome }));
  }

  function showAside(aside) {
    const remove = (place) => {
      const { number, answers, aside: all } = saved();
      const kept = all.filter((_, other) => other !== place);
      remember(id, { variant: variants[number].names[0], answers, aside: kept });
      showAside(kept);
      note();
      root.querySelector(".mx-setting").focus();
    };
    const notes = aside.map((old, place) => asideNote(old, () => remove(place)));
    root.querySelector(".mx-asides").replaceChildren(...notes);
  }

  function open(number, answers, redraw) {
    if (redraw) {
      window.MathJax?.typesetClear?.([root]);
      root.querySelector("form").outerHTML = variants[number].html;
    }
    const form = root.querySelector("form");
    const variant = variants[number];
    const isLastChance = () => !isSolved() && unseen().length === 1 && unseen()[0] === variant;
    mountVariant(form, variant, answers, (event) => report(variant, event), isLastChance);
    typeset(form);
    form.querySelector("[data-action=again]").onclick = () => {
      const { answers: before, aside } = saved();
      const kept = Object.values(before).some(Boolean) ? [{ why: "again", answers: before }] : [];
      startAgain(id, variant.names, [...aside, ...kept]);
      restore(true);
      root.querySelector(".mx-setting").focus();
    };
    const button = form.querySelector("[data-action=new]");
    button.hidden = usable < 2;
    button.onclick = () => {
      const next = (number + 1) % usable;
      open(next, {}, true);
      report(variants[next], { answers: {} });
      root.querySelector(".mx-setting").focus();
    };
  }

  function restore(redraw) {
    const entry = recall(id);
    const { number, answers, aside } = saved(entry);
    open(number, answers, redraw || number > 0);
    showAside(aside);
    note(entry);
  }

  // Follow another tab, or this one would bring back what the reader chose to forget there.
  const follow = () =>
    known === JSON.stringify(recall(id)) || (canTypeset() ? restore(true) : note());
  for (const name of ["storage", "pageshow"]) addEventListener(name, follow);
  restore(false);
}

/** Mount whatever has arrived since the last call. An untrusted notebook's outputs have no script. */
export function mount() {
  for (const root of document.querySelectorAll("[data-exercise]:not([data-live])")) {
    if (!root.querySelector("script")) continue;
    root.dataset.live = "";
    mountExercise(root);
  }
}
