// Case, accents, quotation marks, apostrophes, hyphens and spaces make no difference.
const plain = (text) => text.normalize("NFD").toLowerCase().replace(/[\p{M}'’‘ʼ`´]/gu, "").replaceAll("ß", "ss");
const wordsOf = (text) => plain(text).match(/[\p{L}\p{N}]+/gu) ?? [];

// The endings of plurals, each with those of its singulars, in the languages that `ncdb find` reads.
const ENDINGS = Object.entries({
  s: "", x: "", n: "", es: "", en: "", er: "", ern: "", nen: "", ren: "", eren: "", e: "|a|o", i: "a|e|o|io", a: "o|um|on",
  ies: "y", ves: "f|fe", men: "man", feet: "foot", teeth: "tooth", geese: "goose", ice: "ouse",
  aux: "al|ail", oes: "ao", aes: "ao", is: "l", ns: "m", ces: "z", chi: "co", che: "ca", ghi: "go", ghe: "ga",
});

function withSingulars(word) {
  const singulars = ENDINGS.filter(([plural]) => word.endsWith(plural)).flatMap(([plural, endings]) =>
    endings.split("|").map((ending) => word.slice(0, -plural.length) + ending),
  );
  return `(${[word, ...singulars.filter((singular) => singular.length > 2)].join("|")})`;
}

function cached(compute) {
  const known = new Map();
  return (row) => known.get(row) ?? known.set(row, compute(row)).get(row);
}

const nameOf = cached((row) => wordsOf(row.cells[0].textContent).join(""));
const textOf = cached((row) =>
  plain([...row.cells].map((cell) => cell.textContent).join("\n")).replace(/(most|least) literal: /g, " "),
);

// Return the matching rows in the table's order, and whether they match by their name.
function search(rows, query) {
  const words = wordsOf(query);
  const joined = words.join("");
  const singular = new RegExp(`${words.map(withSingulars).join("")}$`);
  const phrase = new RegExp(words.join("[^\\p{L}\\p{N}]*"), "u");
  const isQuoted = /^["“„«‘'].*["”“»’']$/.test(query);
  const exact = rows.filter((row) => isQuoted && nameOf(row) === joined);
  const named = exact.length ? exact : rows.filter((row) => nameOf(row).includes(joined) || singular.test(nameOf(row)));
  return named.length ? [named, true] : [rows.filter((row) => phrase.test(textOf(row))), false];
}

for (const input of document.querySelectorAll(".search")) {
  const table = tables.get(input.getAttribute("aria-controls"));
  let applied = "";

  const apply = () => {
    const query = input.value.trim();
    if (query === applied) return;
    applied = query;
    const [found, isByName] = search(table.rows, query);
    const counts = [found, table.rows].map((rows) => rows.length.toLocaleString("en")).join(" of ");
    const where = isByName || !found.length ? "" : `, but not by ${table.headings[0].textContent}`;
    table.figure.querySelector("output").value =
      query && `${counts} rows ${found.length === 1 ? "matches" : "match"} “${query.replace(/^"|"$/g, "")}”${where}.`;
    table.keepOnly(found);
  };

  input.hidden = false;
  input.addEventListener("input", apply);
  input.addEventListener("keydown", (event) => event.key === "Enter" && focusOn(table.figure.querySelector("output")));
  // The rows are indexed while the reader reaches for the first key.
  input.addEventListener("focus", () => setTimeout(() => table.rows.forEach((row) => nameOf(row) && textOf(row))));
  // After Back, the browser refills the box without an input event, and only once the page shows.
  addEventListener("pageshow", () => setTimeout(apply));
}
