// Brings one variant's form to life: answers, feedback, hints and solution.

import { element } from "../../../_tools/element.js";
import { check } from "./judge.js";
import { read } from "./reader.js";

// A page may hold several copies of this module, so a count would give two elements one id.
const identify = (node) => (node.id ||= `mx-${Math.random().toString(36).slice(2)}`);

// The book's MathJax takes requests at any time. JupyterLab's is private, and typesets an output
// once, so there the hidden hints and messages stay in the document to be typeset with it.
export const bookRoot = document.documentElement.dataset.content_root;
export const canTypeset = () => Boolean(bookRoot || window.MathJax?.typesetPromise);

// Whatever scrolls sideways must be reachable by keyboard.
const overflow = new ResizeObserver((entries) => {
  for (const { target } of entries)
    if (target.scrollWidth > target.clientWidth) target.setAttribute("tabindex", 0);
});

/** @param {Element} root */
export function typeset(root) {
  for (const box of root.querySelectorAll(".mahaedu-display, table")) overflow.observe(box);
  const startup = window.MathJax?.startup;
  if (canTypeset() && startup?.promise)
    startup.promise = startup.promise.then(() => window.MathJax.typesetPromise([root]));
}

/** Put an editor in a function's place. It gives its `source`, and can `check` it. */
function mountFunction(box, { name, start, shown, record }, source, onInput) {
  const editor = window.mahaeduPython.createConsole({
    source: source ?? start,
    original: start,
    label: `Python code of ${name}`,
    onInput,
    onRun: () => editor.run("mahaedu.practice.inpage.session.run_function", name, shown),
  });
  const inNotebook = box.querySelector(".mx-rule code").textContent;
  box.querySelector(".mx-code").replaceChildren(editor.root);
  return {
    source: () => editor.area.value,
    async check() {
      const checked = editor.area.value;
      const mark = await editor.run("mahaedu.practice.inpage.session.check_function", record);
      // Code that did not finish has its error shown in the editor, and edited code needs a new check.
      if (!mark || checked !== editor.area.value) return null;
      if (mark.status !== "unchecked") return { ...mark, reading: { status: "read" } };
      const comment = `${mark.comment} Paste it into a notebook, and run ${inNotebook}`;
      return { ...mark, comment, reading: { status: "unreadable" } };
    },
  };
}

const LAST_CHANCE =
  "This exercise has no other numbers for you to try. If you look at the solution, a right " +
  "answer counts as “Done with the solution”, until you choose Start again and answer it afresh.";

/** Ask whether to show the solution. `onAnswer` hears true or false. */
function askFirst(onAnswer) {
  const choice = (text, wanted) =>
    element("button", { type: "button", onclick: () => onAnswer(wanted) }, text);
  const choices = [choice("Keep trying", false), choice("Show it", true)];
  const words = element("p", {}, LAST_CHANCE);
  for (const button of choices) button.setAttribute("aria-describedby", identify(words));
  const actions = element("div", { className: "mx-actions" }, ...choices);
  return element("div", { className: "mx-asking" }, words, actions);
}

/** Later variants refer by number to the pictures and files that they share with the first. */
export function restoreFiles(variants) {
  const files = variants[0].html.match(/"data:[^"]+;base64,[^"]*"/g);
  for (const variant of variants)
    variant.html = variant.html.replace(/"same-file:(\d+)"/g, (_, number) => files[number]);
}

/**
 * Wire up one variant's form.
 * @param {HTMLFormElement} form
 * @param {{parts: object, functions: object}} variant
 * @param {Record<string, string>} saved The answers to start with.
 * @param {(event: {answers?: Record<string, string>, outcome?: string, solution?: boolean}) => void} report
 *   Hears when the answers change, when they are checked, and when the solution is opened.
 * @param {() => boolean} isLastChance Whether to ask before showing the solution.
 */
export function mountVariant(form, variant, saved, report, isLastChance = () => false) {
  const { parts, functions } = variant;
  const find = (selector) => form.querySelector(selector);
  const box = (letter) => find(`[data-part=${letter}]`);
  const letters = Object.keys(parts);
  const editors = {};
  const answers = () =>
    Object.fromEntries([
      ...letters.map((letter) => [letter, form.elements[letter].value]),
      ...Object.entries(editors).map(([letter, editor]) => [letter, editor.source()]),
    ]);
  const later = find(".mx-later");
  later.hidden = true;
  if (canTypeset()) later.remove();
  let hintsTaken = 0;

  function reveal(original, target) {
    typeset(target.appendChild(original.cloneNode(true)));
  }

  function showMark(letter, { status, reading, comment, index }) {
    const feedback = box(letter).querySelector(".mx-feedback");
    const sign = { correct: "✓ ", follow: "✓ ", wrong: "✗ " }[status] ?? "";
    const evident = editors[letter] || (parts[letter].kind === "choice" && status !== "blank");
    feedback.dataset.status = status;
    feedback.textContent =
      sign + (evident ? "" : `${reading.message} `) + (index >= 0 ? "" : comment);
    if (index >= 0) reveal(later.querySelector(`[data-mistake=${letter}${index}]`), feedback);
    box(letter).querySelector(".mx-echo")?.replaceChildren();
    box(letter)
      .querySelector("[type=text]")
      ?.setAttribute("aria-invalid", ["wrong", "unreadable"].includes(status));
  }

  for (const letter of letters) {
    const control = box(letter).querySelector("[type=text], [role=radiogroup]");
    const feedback = box(letter).querySelector(".mx-feedback");
    const rule = box(letter).querySelector(".mx-rule");
    control.setAttribute("aria-labelledby", identify(box(letter).querySelector(".mx-prompt")));
    control.setAttribute(
      "aria-describedby",
      [rule, feedback].filter(Boolean).map(identify).join(" "),
    );
    form.elements[letter].value = saved[letter] ?? "";
    control.oninput = () => {
      const reading = read(parts[letter], form.elements[letter].value);
      box(letter)
        .querySelector(".mx-echo")
        ?.replaceChildren(reading.status === "read" ? reading.message : "");
      feedback.replaceChildren();
      control.removeAttribute("aria-invalid");
      report({ answers: answers() });
    };
  }

  // A notebook shows exercises too, but has no Python in the page.
  for (const [letter, asked] of Object.entries(window.mahaeduPython ? functions : {})) {
    editors[letter] = mountFunction(box(letter), asked, saved[letter], () => {
      box(letter).querySelector(".mx-feedback").replaceChildren();
      report({ answers: answers() });
    });
  }
  find("[type=submit]").hidden = !Object.keys(answers()).length;

  form.onsubmit = async (event) => {
    event.preventDefault();
    const marks = check(parts, answers());
    for (const letter of letters) showMark(letter, marks[letter]);
    for (const [letter, editor] of Object.entries(editors)) {
      box(letter).querySelector(".mx-feedback").replaceChildren();
      const mark = await editor.check();
      if (mark) showMark(letter, (marks[letter] = mark));
    }
    const all = Object.values(marks);
    const whole = all.length === form.querySelectorAll("[data-part]").length;
    const wrong = all.some((mark) => mark.status === "wrong");
    if (whole && all.every((mark) => mark.status === "correct")) report({ outcome: "right" });
    else if (all.some((mark) => mark.reading.status === "read"))
      report({ outcome: wrong ? "wrong" : "partial" });
    if (wrong) find(".mx-reread[href]")?.removeAttribute("hidden");
  };

  // JupyterLab cancels the browser's own handling of Enter.
  form.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || !(event.target instanceof HTMLInputElement))
      return;
    event.preventDefault();
    form.requestSubmit();
  };

  const hints = later.querySelectorAll(".mx-hint");
  find("[data-action=hint]")?.addEventListener("click", ({ target }) => {
    if (hintsTaken < hints.length) reveal(hints[hintsTaken++], find(".mx-hints"));
    target.textContent = hintsTaken < hints.length ? "Next hint" : "No more hints";
    target.setAttribute("aria-disabled", hintsTaken === hints.length);
  });

  const [solution, holder] = [find("[data-action=solution]"), find(".mx-shown")];
  function showSolution(wanted) {
    holder.replaceChildren();
    solution.setAttribute("aria-expanded", wanted);
    solution.focus({ preventScroll: true });
    if (!wanted) return;
    reveal(later.querySelector(".mx-solution"), holder);
    report({ solution: true });
  }
  solution.onclick = () => {
    const canBeSolved = !find("[type=submit]").hidden;
    if (holder.firstChild || !canBeSolved || !isLastChance())
      return showSolution(!holder.firstChild);
    holder.appendChild(askFirst(showSolution)).querySelector("button").focus();
  };

  const link = find(".mx-reread");
  if (link && bookRoot) link.href = bookRoot + link.dataset.link;
  find(".mx-actions").style.display = "";
}
