// A click on a column's heading sorts its table; a second click reverses it.
document.addEventListener("click", (event) => {
  const heading = event.target.closest("th");
  if (!heading) return;
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.children) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const text = (row) => row.cells[heading.cellIndex].textContent;
  const missing = (row) => Number(text(row) === "–");
  const compare = heading.classList.contains("number")
    ? (a, b) => a - b
    : new Intl.Collator(undefined, { numeric: true }).compare;
  const body = heading.closest("table").tBodies[0];
  body.append(
    ...[...body.rows].sort((a, b) => missing(a) - missing(b) || sign * compare(text(a), text(b))),
  );
});
