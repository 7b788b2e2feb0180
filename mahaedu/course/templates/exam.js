// Make everything on an exam's pages fit before they are printed, or say what cannot.
// Each element with `data-place` is one thing that an error can name, such as "Question 3".

const PIXELS_PER_MM = 96 / 25.4;
const PIXELS_PER_POINT = 96 / 72;
const MOST_FAULTS = 10; // A browser cuts a long title short.
const BREAKS_AFTER = /^[,;=+−×·⋅≈<>≤≥]$/;

/**
 * The page's height and a picture's shortest side in millimetres, and the smallest type in points.
 * @typedef {{height: number, picture: number, type: number}} Limits
 */

/**
 * Fit the pages, and leave the faults in the document's title, as JSON: [[place, fault], ...].
 * @param {Limits} limits
 */
export function fitWhenLoaded(limits) {
  addEventListener("load", () => {
    const faults = new Map();
    /** @type {HTMLElement[]} */
    const places = Array.from(document.querySelectorAll("[data-place]"));
    // Measuring is quick until something changes, so first find the few places that need work.
    for (const place of places.filter((each) => faultIn(each, limits))) {
      if (faults.has(place.dataset.place)) continue;
      place.classList.add("spanning"); // It leaves the key's two columns, if it is in them.
      fit(place, limits);
      const fault = faultIn(place, limits);
      if (fault) faults.set(place.dataset.place, fault);
    }
    for (const page of document.querySelectorAll(".one-page")) {
      const runsOver = () => isTall(page, limits);
      shrink(page, runsOver, limits);
      // The answers to a very long exam may run on, but the formula sheet may not.
      if (runsOver() && page.matches(".formulas")) faults.set("The formula sheet", "long");
    }
    // Moved whole to the next page, a long text or a long run of lines would leave this one empty.
    const isLong = (block) => isTall(block, { height: limits.height / 3 });
    for (const block of [...document.querySelectorAll(".stem, .lines")].filter(isLong))
      block.classList.add("long");
    document.title = JSON.stringify([...faults].slice(0, MOST_FAULTS));
    if (faults.size) document.body.replaceChildren();
  });
}

/** The name of what is wrong in a place, or undefined. */
function faultIn(place, limits) {
  for (const picture of place.querySelectorAll("img")) {
    if (!picture.naturalWidth) return "unreadable";
    const isShrunk = picture.width < picture.naturalWidth;
    const side = Math.min(picture.width, picture.height) / PIXELS_PER_MM;
    if (isShrunk && side < limits.picture) return "picture";
  }
  const [first] = tooLarge(place, limits);
  if (first) return first.matches("table") ? "table" : "formula";
  return place.scrollWidth > place.clientWidth + 1 ? "wide" : undefined;
}

/** The tables and formulas that pass the edge of the page. A table can run on to the next page. */
function tooLarge(place, limits) {
  return [...place.querySelectorAll("table, math")].filter((each) =>
    sticksOut(each, place, limits),
  );
}

function sticksOut(element, place, limits) {
  const isWide = element.getBoundingClientRect().right > place.getBoundingClientRect().right + 1;
  return isWide || (element.matches("math") && isTall(element, limits));
}

function isTall(element, limits) {
  return element.getBoundingClientRect().height > limits.height * PIXELS_PER_MM;
}

/** Break long formulas into lines, and then shrink whatever is still too large. */
function fit(place, limits) {
  const outermost = new Set(tooLarge(place, limits).map((each) => each.closest("table") ?? each));
  for (const element of outermost) {
    const formulas = element.matches("math") ? [element] : [...element.querySelectorAll("math")];
    for (const formula of formulas) breakUp(formula, place.clientWidth / 2);
  }
  for (const element of tooLarge(place, limits)) {
    shrink(element, () => sticksOut(element, place, limits), limits);
  }
}

function shrink(element, isTooLarge, limits) {
  let points = parseFloat(getComputedStyle(element).fontSize) / PIXELS_PER_POINT;
  while (points > limits.type && isTooLarge()) {
    points = Math.max(limits.type, points - 0.5);
    element.style.fontSize = `${points}pt`;
  }
}

/** A browser keeps a formula on one line. Make several of it, between which a line may end. */
function breakUp(formula, widestGroup) {
  const isDisplayed = formula.getAttribute("display") === "block";
  const whole = document.createElement("span");
  whole.className = isDisplayed ? "in-lines displayed" : "in-lines";
  let piece = null;
  let isAfterOperator = true;
  for (const term of [...formula.children].flatMap((child) => termsOf(child, widestGroup))) {
    if (!piece) {
      piece = whole.appendChild(formula.cloneNode(false));
      piece.setAttribute("display", "inline");
      piece.setAttribute("displaystyle", String(isDisplayed));
    }
    piece.append(term);
    const isOperator = term.matches("mo") && BREAKS_AFTER.test(term.textContent);
    // The minus in "3, −4" is a sign, which stays with its number.
    if (isOperator && !isAfterOperator) {
      term.setAttribute("form", "infix");
      piece = null;
    }
    isAfterOperator = isOperator || (term.matches("mo") && /^[([{]$/.test(term.textContent));
  }
  formula.replaceWith(whole);
}

/** What stands side by side in a formula. Only a wide group, such as a long bracket, is opened. */
function termsOf(element, widestGroup) {
  const isWide = element.getBoundingClientRect().width > widestGroup;
  if (isWide && element.matches("msup:has(> mrow:first-child > mo[form=postfix]:last-child)")) {
    // The power of a long bracket moves to its closing bracket.
    const inside = [...element.firstElementChild.children].flatMap((c) => termsOf(c, widestGroup));
    const power = element.cloneNode(false);
    power.append(inside.pop().cloneNode(true), element.lastElementChild.cloneNode(true));
    return [...inside, power];
  }
  return element.matches("mrow") && (isWide || element.parentElement.matches("math"))
    ? [...element.children].flatMap((child) => termsOf(child, widestGroup))
    : [element];
}
