
// A number that the edge of a scrolling table cuts would read as another, so it is blank until it shows whole.

// A digit is about 8 pixels wide, and can still be read without this many.
const harmlessCut = 3;

function textBox(cell) {
  const range = document.createRange();
  range.selectNodeContents(cell);
  return range.getBoundingClientRect();
}

function blankCutNumbers(frame) {
  const left = frame.querySelector("th").getBoundingClientRect().right; // of the first column, which stays
  const right = frame.getBoundingClientRect().right;
  const overflows = frame.scrollWidth > frame.clientWidth;
  const isCut = box => box.width < right - left && (box.right > right + harmlessCut || box.left < left - harmlessCut);
  const cells = [...frame.querySelectorAll("td:not(.long, :first-child)")];
  // All are measured before any is changed, or the browser would lay the table out for each.
  const cut = cells.map(cell => overflows && isCut(textBox(cell)));
  cells.forEach((cell, i) => cell.classList.toggle("cut", cut[i]));
}

const resizes = new ResizeObserver(entries => entries.forEach(entry => blankCutNumbers(entry.target)));
for (const frame of document.querySelectorAll(".scroll")) {
  resizes.observe(frame);
  frame.addEventListener("scroll", () => blankCutNumbers(frame));
}
