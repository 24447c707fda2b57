// Case, accents, quotation marks, apostrophes, hyphens and spaces make no difference.
const plain = (text) => text.normalize("NFD").toLowerCase().replace(/[\p{M}'’‘ʼ`´]/gu, "").replaceAll("ß", "ss");
const wordsOf = (text) => plain(text).match(/[\p{L}\p{N}]+/gu) ?? [];

// A rough stem, which a singular shares with its plural in the languages that `ncdb find` reads.
const stem = (word) => word.replace(/(?<=...)[aeiouyflmnrsvx]{1,5}$/, "");
const stemsOf = (words) => [words.map(stem).join(""), stem(words.join(""))];

function cached(compute) {
  const known = new Map();
  return (row) => known.get(row) ?? known.set(row, compute(row)).get(row);
}

const nameOf = cached((row) => {
  const words = wordsOf(row.cells[0].textContent);
  return { joined: words.join(""), stems: stemsOf(words) };
});
const textOf = cached((row) => plain([...row.cells].map((cell) => cell.textContent).join("\n")));

// Each kind of match counts only if the one before it finds nothing. The rows keep the table's order.
function search(rows, query) {
  const words = wordsOf(query);
  const [joined, stems] = [words.join(""), stemsOf(words)];
  const phrase = new RegExp(words.join("[^\\p{L}\\p{N}]*"), "u");
  const tests = [
    (row) => nameOf(row).joined.includes(joined),
    (row) => nameOf(row).stems.some((own) => stems.includes(own)),
    (row) => phrase.test(textOf(row)),
  ];
  for (const test of words.length ? tests : []) {
    const found = rows.filter(test);
    if (found.length) return found;
  }
  return words.length ? [] : rows;
}

for (const input of document.querySelectorAll(".search")) {
  const table = tables.get(input.getAttribute("aria-controls"));
  let applied = "";

  const apply = () => {
    const query = input.value.trim();
    if (query === applied) return;
    applied = query;
    const found = search(table.rows, query);
    const counts = [found, table.rows].map((rows) => rows.length.toLocaleString("en"));
    table.figure.querySelector("output").value =
      query && `${counts.join(" of ")} rows ${found.length === 1 ? "matches" : "match"} “${query}”.`;
    table.keepOnly(found);
  };

  input.hidden = false;
  input.addEventListener("input", apply);
  // The rows are indexed while the reader reaches for the first key.
  input.addEventListener("focus", () => setTimeout(() => table.rows.forEach((row) => nameOf(row) && textOf(row))));
  // After Back, the browser refills the box without an input event, and only once the page shows.
  addEventListener("pageshow", () => setTimeout(apply));
}
