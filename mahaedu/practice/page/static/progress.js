// The reader's progress, kept in this browser alone, and the page that shows it.

const STORE = "mahaedu-progress";
const VERSION = 1;
// In rising order: an exercise never falls back to an earlier state.
const STATES = { new: "Not tried", tried: "Tried", guided: "Done with the solution", solved: "✓ Solved" };

/** The stored exercises by id, or null if storage is blocked or holds another version's progress. */
function loadProgress() {
  try {
    const stored = JSON.parse(localStorage.getItem(STORE)) ?? { version: VERSION };
    return stored.version === VERSION ? { ...stored.exercises } : null;
  } catch (error) {
    return error instanceof SyntaxError ? {} : null;
  }
}

function recall(id, exercises = loadProgress()) {
  const entry = { variant: "", answers: {}, ...exercises?.[id] };
  return { ...entry, state: Object.hasOwn(STATES, entry.state) ? entry.state : "new" };
}

function remember(id, change) {
  const exercises = loadProgress();
  if (!exercises) return;
  exercises[id] = { ...recall(id, exercises), ...change };
  try {
    localStorage.setItem(STORE, JSON.stringify({ version: VERSION, exercises }));
  } catch {
    // Storage is full. The exercise works all the same.
  }
}

function showState(badge, state) {
  badge.textContent = STATES[state];
  badge.dataset.state = state;
}

function mountProgress(root) {
  function refresh() {
    const exercises = loadProgress();
    root.querySelector(".mx-unavailable").hidden = exercises !== null;
    for (const badge of root.querySelectorAll("[data-id]")) showState(badge, recall(badge.dataset.id, exercises).state);
    for (const group of [root, ...root.querySelectorAll("details")]) {
      const solved = group.querySelectorAll("[data-state=solved]").length;
      const meter = group.querySelector("progress");
      meter.value = solved;
      group.querySelector(".mx-count").textContent = `${solved} of ${meter.max} solved`;
    }
  }
  root.querySelector("button").onclick = () => {
    if (!confirm("Forget all your answers and progress in this browser?")) return;
    localStorage.removeItem(STORE);
    refresh();
  };
  addEventListener("storage", refresh);
  addEventListener("pageshow", refresh);
  refresh();
}
