
// A number that the edge of a scrolling table cuts would read as another, so it is blank until it shows whole.

function blankCutNumbers(frame) {
  const [first, ...heads] = [...frame.querySelectorAll("th")].map(head => head.getBoundingClientRect());
  const right = frame.getBoundingClientRect().right + 1, padding = 12;
  const cut = heads.map(head => head.width < right - first.right && (head.right > right || head.left + padding < first.right));
  for (const cell of frame.querySelectorAll("td:not(.long, :first-child)")) cell.classList.toggle("cut", cut[cell.cellIndex - 1]);
}

const resizes = new ResizeObserver(entries => entries.forEach(entry => blankCutNumbers(entry.target)));
for (const frame of document.querySelectorAll(".scroll")) {
  resizes.observe(frame);
  frame.addEventListener("scroll", () => blankCutNumbers(frame));
}
