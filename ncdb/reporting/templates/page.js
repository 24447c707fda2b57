const collator = new Intl.Collator(undefined, { numeric: true });

// A cell such as "3,614,000 ± 2,438,000" or "< 0.001" goes by its first number.
function leadingNumber(text) {
  const match = text.replace("−", "-").replaceAll(",", "").match(/^[<\s]*(-?\d+(\.\d+)?)(\s|$)/);
  return match ? Number(match[1]) : null;
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const direction = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = direction === 1 ? "ascending" : "descending";
  const keyed = [...body.rows].map((row) => {
    const text = row.cells[heading.cellIndex].textContent;
    return { row, text, number: leadingNumber(text), isEmpty: text === "–" };
  });
  const byNumber = keyed.every((key) => key.isEmpty || key.number !== null);
  keyed.sort(
    (a, b) => a.isEmpty - b.isEmpty || direction * (byNumber ? a.number - b.number : collator.compare(a.text, b.text)),
  );
  body.sorted = keyed.map((key) => key.row);
  arrange(body, body.sorted);
}

function arrange(body, rows) {
  body.replaceChildren();
  for (const row of rows) body.append(row);
  body.closest(".scroll").scrollTop = 0;
}

for (const heading of document.querySelectorAll(".table th")) {
  // Chromium repeats a table's heading on each printed page only if that holds no real button.
  const button = Object.assign(document.createElement("span"), { role: "button", tabIndex: 0 });
  button.append(...heading.childNodes);
  heading.append(button);
  heading.addEventListener("click", () => sortBy(heading));
  button.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    sortBy(heading);
  });
}

// Case, accents, and whether words are open, hyphenated or closed make no difference.
const fold = (text) => text.normalize("NFD").toLowerCase().replace(/[\p{M} _\u2010-\u2015-]/gu, "");

function spellings(query) {
  const words = query.split(/[\s_-]+/);
  const singulars = [/s$/i, /es$/i, /e?n$/i].map((ending) => words.map((word) => word.replace(ending, "")).join(""));
  const forms = [...singulars, query.replace(/ies$/i, "y")].map(fold).filter((form) => form.length > 3);
  return [fold(query), ...forms];
}

for (const search of document.querySelectorAll(".search")) {
  const input = search.querySelector("input");
  const body = search.parentNode.querySelector("tbody");
  body.sorted = [...body.rows];
  const texts = new Map(body.sorted.map((row) => [row, [...row.cells].map((cell) => fold(cell.textContent))]));
  let applied = "";

  const apply = () => {
    const query = input.value.trim();
    if (query === applied) return;
    applied = query;
    const [exact, ...forms] = spellings(query);
    // The name itself comes first, then names that hold it, and then any other cell.
    const tests = [
      ([name]) => name === exact || forms.includes(name),
      ([name]) => name.includes(exact) || forms.some((form) => name.includes(form)),
      (cells) => cells.some((cell) => cell.includes(exact)),
    ];
    const ranks = new Map(body.sorted.map((row) => [row, tests.findIndex((test) => test(texts.get(row)))]));
    for (const [row, rank] of ranks) row.hidden = rank < 0;
    arrange(body, [...body.sorted].sort((a, b) => ranks.get(a) - ranks.get(b)));
    const shown = body.sorted.filter((row) => !row.hidden).length;
    search.querySelector("output").value = query && `${shown} of ${ranks.size} rows match “${query}”.`;
  };

  search.hidden = false;
  input.addEventListener("input", apply);
  // After Back, the browser refills the box without an input event, and only once the page shows.
  addEventListener("pageshow", () => setTimeout(apply));
}

function reveal(row) {
  const input = row.closest(".table").querySelector(".search input");
  if (!row.hidden || !input) return;
  input.value = "";
  input.dispatchEvent(new Event("input"));
}

// Browsers that can't show a closed fold by CSS would leave it out of print.
addEventListener("beforeprint", () => {
  const closed = [...document.querySelectorAll("details:not([open])")];
  for (const details of closed) details.open = true;
  addEventListener("afterprint", () => closed.forEach((details) => (details.open = false)), { once: true });
});
