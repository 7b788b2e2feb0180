// Whatever scrolls sideways (a wide table, formula or line of code) must be reachable by keyboard.
addEventListener("DOMContentLoaded", () => {
  const observer = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
    }
  });
  const watch = () => {
    const boxes = "pre, table, div.math, .cell_output, .text_html, .pst-scrollable-table-container, dt.sig";
    for (const box of document.querySelectorAll(`article :is(${boxes})`)) {
      observer.unobserve(box); // observing afresh reports the present size
      observer.observe(box);
    }
  };
  watch();
  addEventListener("load", () => window.MathJax?.startup?.promise.then(watch));
});

// The bibliography is marked as a list, but its entries are not marked as items.
addEventListener("DOMContentLoaded", () => {
  for (const entry of document.querySelectorAll(".citation-list > *")) entry.role = "listitem";
});

// A page opened from a folder cannot start a download: the browser would show the notebook's JSON.
addEventListener("click", (event) => {
  const link = event.target.closest?.(".download-notebook");
  if (link?.protocol !== "file:") return;
  event.preventDefault();
  const note = document.querySelector(".notebook-path");
  const path = decodeURIComponent(link.pathname).replace(/^\/(?=\w:)/, ""); // /C:/ on Windows
  note.querySelector("code").textContent = path;
  note.showPopover();
});

// Printed sentences may wrap. Output that is laid out in columns, by runs of spaces, may not.
addEventListener("DOMContentLoaded", () => {
  for (const output of document.querySelectorAll(".cell_output :is(.stream, .text_plain) pre")) {
    output.classList.toggle("sentences", !/\S {2}/.test(output.textContent));
  }
});

// A figure that a narrow screen has shrunk can be enlarged in place, and then scrolls sideways.
addEventListener("DOMContentLoaded", () => {
  for (const frame of document.querySelectorAll(".cell_output a.image-reference")) {
    const fullWidth = parseFloat(frame.querySelector("img").style.width);
    const button = document.createElement("button");
    Object.assign(button, { className: "enlarge", textContent: "Enlarge", hidden: true });
    frame.after(button);
    const toggle = (event) => {
      if (button.hidden) return; // the link then opens the picture itself
      event.preventDefault();
      const enlarged = frame.classList.toggle("enlarged");
      button.textContent = enlarged ? "Shrink to fit" : "Enlarge";
      if (enlarged) frame.focus({ preventScroll: true }); // so that the arrow keys scroll it
    };
    for (const control of [frame, button]) control.addEventListener("click", toggle);
    const offer = () => (button.hidden = !(frame.clientWidth < 0.85 * fullWidth));
    new ResizeObserver(() => requestAnimationFrame(offer)).observe(frame);
  }
});

// Knowing a formula's width in ems, the style sheet can set it a little smaller to make it fit.
// Formulas arrive as MathJax sets them, and again with each hint, solution or new numbers.
addEventListener("DOMContentLoaded", () => {
  const DISPLAY = "div.math, .mahaedu-display";
  const measure = new ResizeObserver((entries) => {
    for (const { target, contentRect } of entries) {
      if (!contentRect.width) continue; // still folded away
      measure.unobserve(target);
      const ems = contentRect.width / parseFloat(getComputedStyle(target).fontSize);
      requestAnimationFrame(() => target.closest(DISPLAY)?.style.setProperty("--ems", ems));
    }
  });
  const watch = () => {
    const unmeasured = `article :is(${DISPLAY}):not([style*="--ems"]) mjx-math`;
    for (const formula of document.querySelectorAll(unmeasured)) measure.observe(formula);
  };
  watch();
  new MutationObserver((changes) => {
    if (changes.some(({ target }) => target instanceof HTMLElement)) watch(); // not a widget's SVG
  }).observe(document.body, { childList: true, subtree: true });
});

// A first look at the book is replaced by the whole of it, at the same address.
addEventListener("DOMContentLoaded", () => {
  const notice = document.querySelector(".first-look");
  if (!notice || location.protocol === "file:") return;
  const timer = setInterval(async () => {
    const record = await fetch(`${document.documentElement.dataset.content_root}.mahaedu-site.json`)
      .then((response) => response.json())
      .catch(() => null);
    if (!record?.files.includes("notebooks/index.ipynb")) return;
    clearInterval(timer);
    const button = Object.assign(document.createElement("button"), { textContent: "Show all the chapters" });
    button.addEventListener("click", () => location.reload());
    notice.replaceChildren("The whole book is ready. ", button);
  }, 3000);
});
