const collator = new Intl.Collator(undefined, { numeric: true });

function sortKey(cell, isNumber) {
  if (cell.textContent === "–") return null;
  return isNumber ? Number(cell.textContent.replace("−", "-").replace(/[,<\s]/g, "")) : cell.textContent;
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const isNumber = heading.classList.contains("n");
  const direction = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = direction === 1 ? "ascending" : "descending";
  const keyed = [...body.rows].map((row) => [sortKey(row.cells[heading.cellIndex], isNumber), row]);
  keyed.sort(([a], [b]) => {
    if (a === null || b === null) return (a === null) - (b === null);
    return direction * (isNumber ? a - b : collator.compare(a, b));
  });
  body.replaceChildren();
  for (const [, row] of keyed) body.append(row);
}

for (const heading of document.querySelectorAll(".table th")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  heading.append(button);
  heading.addEventListener("click", () => sortBy(heading));
}

const fold = (text) => text.normalize().toLowerCase();

for (const search of document.querySelectorAll(".search")) {
  const rows = [...search.parentNode.querySelector("tbody").rows];
  const texts = rows.map((row) => fold([...row.cells].map((cell) => cell.textContent).join("\t")));
  search.hidden = false;
  search.addEventListener("input", (event) => {
    const wanted = fold(event.target.value.trim());
    rows.forEach((row, index) => (row.hidden = !texts[index].includes(wanted)));
    search.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  });
}
