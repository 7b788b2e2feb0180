// Narrows the table of students to a name, a mistake, or those who need help in one chapter.

const find = /** @type {HTMLInputElement} */ (document.getElementById("find"));
const weak = /** @type {HTMLSelectElement} */ (document.getElementById("weak"));
const table = /** @type {HTMLTableElement} */ (document.getElementById("students"));
const rows = [...table.tBodies[0].rows];

/** @param {string} text */
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const texts = rows.map((row) => plain(`${row.cells[0].textContent} ${row.cells[1].textContent}`));

function narrow() {
  const wanted = plain(find.value.trim());
  rows.forEach((row, place) => {
    // Each option's value is a selector for the cell that a row must have.
    row.hidden = !texts[place].includes(wanted) || !row.querySelector(weak.value || "th");
  });
  const shown = rows.filter((row) => !row.hidden).length;
  document.getElementById("shown").textContent = `${shown} of ${rows.length} students`;
}

find.oninput = weak.onchange = narrow;
find.parentElement.hidden = false;
narrow();
