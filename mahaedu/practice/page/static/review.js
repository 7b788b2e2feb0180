// Today's review, on the progress page. It records how each question went, and leaves alone the
// answers that are saved on the exercises' own pages.

import { QUESTIONS, chooseExercises, chooseVariant, reason } from "./choosing.js";
import { bookRoot, mountVariant, restoreFiles, typeset } from "./form.js";
import { loadProgress, noteCheck, noteSolution, recall, remember } from "./store.js";

// The review under way lasts as long as the tab, so that the reader can go to reread a section.
// It is {day, questions}. A question has its exercise's `id`, its variant's `name`, `why` it was
// chosen, the `answers`, whether it was `helped`, and whether it is `right`.
const SITTING = "mahaedu-review";
const today = () => new Date().toDateString();
const isAnswered = ({ right, helped }) => right || helped;

function keep(questions) {
  try {
    sessionStorage.setItem(SITTING, JSON.stringify({ day: today(), questions }));
  } catch {
    // The review works without storage, until the page is closed.
  }
}

/** The questions of a review that was begun today and not finished, or else none. */
function unfinished() {
  try {
    const { day, questions } = JSON.parse(sessionStorage.getItem(SITTING));
    const begun = questions.some((asked) => isAnswered(asked) || Object.keys(asked.answers).length);
    return day === today() && begun && !questions.every(isAnswered) ? questions : [];
  } catch {
    return [];
  }
}

/** The value in a file that publish/site/review.py wrote. A page in a folder can load only scripts. */
function load(name) {
  return new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = `${bookRoot}_static/${name}.js`;
    script.addEventListener("value", (event) => resolve(/** @type {CustomEvent} */ (event).detail));
    script.onload = script.onerror = () => {
      script.remove();
      reject(new Error(`${name}.js gave no value`)); // This does nothing if it has given one.
    };
    document.head.append(script);
  });
}

/** Record what the reader did to a question. Once it is right, further checks change nothing. */
function record(question, names, { answers = null, outcome = "", solution = false }) {
  const { id } = question;
  if (answers) question.answers = answers;
  if (solution) noteSolution(id, names);
  if (question.right) return;
  if (solution && !question.helped)
    remember(id, {
      result: recall(id).result === "wrong" ? "wrong" : "helped",
      checked: Date.now(),
    });
  if (outcome) noteCheck(id, names, outcome, question.helped);
  question.helped ||= solution || outcome === "wrong";
  question.right = outcome === "right";
}

function verdict({ right, helped }) {
  if (helped) return "Will come back";
  return right ? "✓ Right" : "";
}

function summary(questions) {
  const answered = questions.filter(isAnswered).length;
  if (answered < questions.length) return `${answered} of ${questions.length} answered.`;
  const missed = questions.filter(({ helped }) => helped).length;
  const next = missed ? "What you missed will come back in a later review." : "Come back tomorrow.";
  return `Finished: ${answered - missed} of ${answered} right at the first try. ${next}`;
}

/**
 * Returns a function that closes the review.
 * @param {HTMLElement} root The progress page's list.
 * @param {() => void} onChange Called when the record has changed.
 */
export function mountReview(root, onChange) {
  const review = root.querySelector(".mx-review");
  const find = (selector) => review.querySelector(selector);
  /** @type {Map<string, HTMLAnchorElement>} The link to each exercise, in the book's order. */
  const links = new Map();
  for (const badge of root.querySelectorAll("[data-id]"))
    links.set(badge.dataset.id, badge.parentElement.querySelector("a"));

  function card(question, variant, label, onEvent) {
    const box = review.querySelector("template").content.querySelector("div").cloneNode(true);
    const part = (selector) => /** @type {HTMLElement} */ (box).querySelector(selector);
    const own = links.get(question.id);
    part("strong span").textContent = label;
    part("strong").append(own.textContent);
    part(".mx-why span").textContent = question.why;
    part(".mx-why").insertAdjacentHTML("afterend", variant.html);
    part("[data-action=new]").remove();
    const showVerdict = () => {
      part(".mx-state").textContent = verdict(question);
      part(".mx-state").dataset.state = question.right && !question.helped ? "solved" : "tried";
    };
    mountVariant(part("form"), variant, question.answers, (event) => {
      record(question, variant.names, event);
      showVerdict();
      onEvent();
    });
    showVerdict();
    // An instructor's exercise may name no section, and an edition may leave the section out.
    const section = part(".mx-reread[href]");
    part(".mx-why a").href = (section ?? own).href;
    part(".mx-why a").textContent = section?.textContent ?? "Go to the exercise";
    return box;
  }

  async function start(resume) {
    const [counts, exercises] = [await load("review"), loadProgress() ?? {}];
    const ids = [...links.keys()].filter((id) => Object.hasOwn(counts, id));
    const isTried = (id) => (exercises[id]?.state ?? "new") !== "new";
    const tried = ids
      .filter(isTried)
      .map((id) => ({ id, entry: exercises[id], variants: counts[id] }));
    const begun = resume ? unfinished().filter(({ id }) => ids.includes(id) && isTried(id)) : [];
    const chosen = begun.length ? begun.map(({ id }) => id) : chooseExercises(tried);
    const loaded = await Promise.all(chosen.map((id) => load(`review/${id}`)));

    const questions = [];
    const cards = chosen.map((id, place) => {
      const variants = loaded[place];
      restoreFiles(variants);
      const kept = variants.find(({ names }) => names.includes(begun[place]?.name));
      const { variant, isNew } = chooseVariant(variants, exercises[id]);
      const repeat = isNew ? "" : " It has no numbers that you have not already seen.";
      const why = reason(exercises[id]) + repeat;
      questions.push(kept ? begun[place] : { id, name: variant.names[0], why, answers: {} });
      const label = `Question ${place + 1} of ${chosen.length}. `;
      return card(questions[place], kept ?? variant, label, () => {
        keep(questions);
        if (find(".mx-score").textContent !== summary(questions))
          find(".mx-score").textContent = summary(questions);
        onChange();
      });
    });
    keep(questions);
    show(cards, cards.length ? summary(questions) : "");
    find(".mx-none").hidden = cards.length > 0;
    find(".mx-few").hidden = !cards.length || cards.length >= QUESTIONS;
    const next = links.get(ids.find((id) => !isTried(id) && counts[id] > 1));
    find(".mx-next").hidden = !next || cards.length >= QUESTIONS;
    Object.assign(find(".mx-next a"), { href: next?.href ?? "", textContent: next?.textContent });
    find(".mx-sitting").focus();
  }

  function show(cards, score) {
    window.MathJax?.typesetClear?.([review]);
    find(".mx-questions").replaceChildren(...cards);
    find(".mx-score").textContent = score;
    find(".mx-ending").hidden = !cards.length;
    find(".mx-sitting").hidden = false;
    typeset(find(".mx-questions"));
  }

  for (const [action, resume] of Object.entries({ review: true, more: false }))
    find(`[data-action=${action}]`).onclick = () => {
      find(".mx-failed").textContent = "";
      start(resume).catch(() => {
        find(".mx-failed").textContent =
          "The questions could not be loaded. Check your connection, or that the book's folder " +
          "is complete, and try again.";
      });
    };
  review.hidden = !bookRoot; // A notebook has no site to load questions from.

  return () => {
    keep([]);
    show([], "");
    find(".mx-sitting").hidden = true;
  };
}
