// Brings an exercise's HTML to life: answers, feedback, hints, solution and new numbers.

let lastId = 0;
const identify = (element) => (element.id ||= `mx-${++lastId}`);

// The book's MathJax takes requests at any time. JupyterLab's is private, and typesets an output
// once, so there the hidden hints and messages stay in the document to be typeset with it.
const bookRoot = document.documentElement.dataset.content_root;
const canTypeset = () => Boolean(bookRoot || window.MathJax?.typesetPromise);

// Whatever scrolls sideways must be reachable by keyboard.
const overflow = new ResizeObserver((entries) => {
  for (const { target } of entries) if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
});

function typeset(element) {
  for (const box of element.querySelectorAll(".mahaedu-display, table")) overflow.observe(box);
  const startup = window.MathJax?.startup;
  if (canTypeset() && startup?.promise) startup.promise = startup.promise.then(() => MathJax.typesetPromise([element]));
}

/** Wire up one variant's form. `report` receives each change worth remembering. */
function mountVariant(form, parts, saved, report) {
  const find = (selector) => form.querySelector(selector);
  const box = (letter) => find(`[data-part=${letter}]`);
  const letters = Object.keys(parts);
  const answers = () => Object.fromEntries(letters.map((letter) => [letter, form.elements[letter].value]));
  const later = find(".mx-later");
  later.hidden = true;
  if (canTypeset()) later.remove();
  let hintsTaken = 0;
  let sawSolution = false;

  function reveal(original, target) {
    typeset(target.appendChild(original.cloneNode(true)));
  }

  function showMark(letter, { status, reading, comment, index }) {
    const feedback = box(letter).querySelector(".mx-feedback");
    const sign = { correct: "✓ ", follow: "✓ ", wrong: "✗ " }[status] ?? "";
    const echo = parts[letter].kind === "choice" && status !== "blank" ? "" : `${reading.message} `;
    feedback.dataset.status = status;
    feedback.textContent = sign + echo + comment;
    if (index >= 0) reveal(later.querySelector(`[data-mistake=${letter}${index}]`), feedback);
    box(letter).querySelector(".mx-echo")?.replaceChildren();
    box(letter).querySelector("[type=text]")?.setAttribute("aria-invalid", ["wrong", "unreadable"].includes(status));
  }

  for (const letter of letters) {
    const control = box(letter).querySelector("[type=text], [role=radiogroup]");
    const feedback = box(letter).querySelector(".mx-feedback");
    const rule = box(letter).querySelector(".mx-rule");
    control.setAttribute("aria-labelledby", identify(box(letter).querySelector(".mx-prompt")));
    control.setAttribute("aria-describedby", [rule, feedback].filter(Boolean).map(identify).join(" "));
    form.elements[letter].value = saved?.[letter] ?? "";
    control.oninput = () => {
      const reading = read(parts[letter], form.elements[letter].value);
      box(letter).querySelector(".mx-echo")?.replaceChildren(reading.status === "read" ? reading.message : "");
      feedback.replaceChildren();
      control.removeAttribute("aria-invalid");
      report({ answers: answers() });
    };
  }

  form.onsubmit = (event) => {
    event.preventDefault();
    const marks = check(parts, answers());
    for (const letter of letters) showMark(letter, marks[letter]);
    const all = Object.values(marks);
    if (all.every((mark) => mark.status === "correct")) report({ state: sawSolution ? "guided" : "solved" });
    else if (all.some((mark) => mark.reading.status === "read")) report({ state: "tried" });
    if (all.some((mark) => mark.status === "wrong")) find(".mx-reread[href]")?.removeAttribute("hidden");
  };

  // JupyterLab cancels the browser's own handling of Enter.
  form.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || !event.target.matches("input")) return;
    event.preventDefault();
    form.requestSubmit();
  };

  const hints = later.querySelectorAll(".mx-hint");
  find("[data-action=hint]")?.addEventListener("click", ({ target }) => {
    if (hintsTaken < hints.length) reveal(hints[hintsTaken++], find(".mx-hints"));
    target.textContent = hintsTaken < hints.length ? "Next hint" : "No more hints";
    target.setAttribute("aria-disabled", hintsTaken === hints.length);
  });

  find("[data-action=solution]").onclick = ({ target }) => {
    const holder = find(".mx-shown");
    if (holder.firstChild) holder.replaceChildren();
    else reveal(later.querySelector(".mx-solution"), holder);
    target.setAttribute("aria-expanded", Boolean(holder.firstChild));
    sawSolution = true;
  };
  find("[data-action=passed]")?.addEventListener("click", () => report({ state: "solved" }));

  const link = find(".mx-reread");
  if (link && bookRoot) link.href = bookRoot + link.dataset.link;
  find(".mx-actions").style.display = "";
}

function mountExercise(root) {
  const id = root.dataset.exercise;
  const variants = JSON.parse(root.querySelector("script[type='application/json']").textContent);
  variants[0].html = root.querySelector("form").outerHTML;
  const usable = canTypeset() ? variants.length : 1;
  const saved = recall(id);
  let state = saved.state;

  function report(change) {
    const order = Object.keys(STATES);
    state = order[Math.max(...[state, recall(id).state, change.state].map((s) => order.indexOf(s)))];
    remember(id, { ...change, state });
    showState(root.querySelector(".mx-state"), state);
  }

  function open(number, answers, redraw) {
    if (redraw) {
      window.MathJax?.typesetClear?.([root]);
      root.querySelector("form").outerHTML = variants[number].html;
    }
    const form = root.querySelector("form");
    const { parts, digest } = variants[number];
    mountVariant(form, parts, answers, (change) => report({ ...change, variant: digest }));
    typeset(form);
    const button = form.querySelector("[data-action=new]");
    button.hidden = usable < 2;
    button.onclick = () => {
      const next = (number + 1) % usable;
      open(next, {}, true);
      report({ variant: variants[next].digest, answers: {} });
      root.querySelector(".mx-setting").focus();
    };
  }

  // Answers are restored only to the very numbers that they were given for.
  const number = variants.slice(0, usable).findIndex(({ digest }) => digest === saved.variant);
  open(Math.max(number, 0), number < 0 ? {} : saved.answers, number > 0);
  showState(root.querySelector(".mx-state"), state);
}

/** Mount whatever has arrived since the last call. An untrusted notebook's outputs have no script. */
function mount() {
  for (const root of document.querySelectorAll(":is(.mahaedu-exercise, .mahaedu-progress):not([data-live])")) {
    if (!root.querySelector("script")) continue;
    root.dataset.live = "";
    (root.dataset.exercise ? mountExercise : mountProgress)(root);
  }
}
