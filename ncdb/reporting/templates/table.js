const collator = new Intl.Collator(undefined, { numeric: true });
const MORE_ROWS = 500;
const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
// The Tab key then goes on from this element.
const focusOn = (element) => Object.assign(element, { tabIndex: -1 }).focus({ preventScroll: true });

// A cell such as "3,614 ± 2,438" or "83%" goes by its first number, and "< 0.001" comes before 0.001.
function leadingNumber(text) {
  const match = text.replace("−", "-").replaceAll(",", "").match(/^(<\s*)?(-?\d+(\.\d+)?)(?![\w.-])/);
  return match && (match[1] ? 0 : Number(match[2]));
}

// Sorts, filters and lays out one table. Only the rows in view are in the document, which keeps 10,000 rows quick.
class Table {
  constructor(figure) {
    this.figure = figure;
    this.table = figure.querySelector("table");
    this.headings = [...this.table.tHead.rows[0].cells];
    this.rows = [...this.table.tBodies[0].rows];
    this.kept = null;
    for (const heading of this.headings) {
      // Chromium repeats a table's headings on each printed page only if they hold no real button.
      const button = create("span", { role: "button", tabIndex: 0 });
      button.append(...heading.childNodes);
      heading.append(button);
      heading.addEventListener("click", () => this.sortBy(heading));
      button.addEventListener("keydown", (event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        this.sortBy(heading);
      });
    }
    figure.querySelector(".more button").addEventListener("click", () => {
      const next = this.matches[this.limit];
      this.show(this.limit + MORE_ROWS);
      focusOn(next);
    });
    this.table.addEventListener("click", (event) => expandSentence(event.target.closest(".example button")));
    this.show();
    figure.classList.add("ready");
    figure.querySelector("details")?.addEventListener("toggle", () => this.chooseLayout());
  }

  get matches() {
    return this.kept ? this.rows.filter((row) => this.kept.has(row)) : this.rows;
  }

  show(limit = Number(this.figure.dataset.firstRows)) {
    const matches = this.matches;
    const shown = matches.slice(0, (this.limit = limit));
    for (const cell of shown.flatMap((row) => [...row.cells])) {
      cell.dataset.heading = this.headings[cell.cellIndex].textContent;
      cell.classList.toggle("empty", ["", "–"].includes(cell.textContent));
    }
    this.table.tBodies[0].replaceChildren(...shown);
    const more = this.figure.querySelector(".more");
    const left = matches.length - shown.length;
    more.hidden = !left;
    more.firstChild.textContent = `${shown.length.toLocaleString("en")} of ${matches.length.toLocaleString("en")} rows are shown.`;
    more.lastChild.textContent = left > MORE_ROWS ? `Show ${MORE_ROWS} more` : "Show all";
    if (this.figure.matches(".ready:not(.cards)") && limit < Infinity) this.chooseLayout();
  }

  // A table that is too wide becomes a list of cards. On a large screen, it scrolls sideways instead.
  chooseLayout() {
    this.figure.classList.remove("cards", "scrolls");
    if (this.figure.scrollWidth > this.figure.clientWidth) this.figure.classList.add(innerWidth < 1000 ? "cards" : "scrolls");
  }

  keepOnly(rows) {
    this.kept = new Set(rows);
    this.show();
    const top = this.figure.getBoundingClientRect().top;
    if (top < 0 || top > innerHeight / 2) this.figure.scrollIntoView();
  }

  sortBy(heading) {
    const direction = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of this.headings) other.ariaSort = null;
    heading.ariaSort = direction === 1 ? "ascending" : "descending";
    const keyed = this.rows.map((row) => {
      const text = row.cells[heading.cellIndex].textContent.trim();
      return { row, text, number: leadingNumber(text), isEmpty: /^(–|$)/.test(text) };
    });
    const byNumber = keyed.every((key) => key.isEmpty || key.number !== null);
    keyed.sort(
      (a, b) => a.isEmpty - b.isEmpty || direction * (byNumber ? a.number - b.number : collator.compare(a.text, b.text)),
    );
    this.rows = keyed.map((key) => key.row);
    this.show();
    if (this.table.getBoundingClientRect().top < 0) this.figure.scrollIntoView();
  }
}

function expandSentence(button) {
  const sentence = button?.closest(".example");
  if (!sentence) return;
  for (const part of sentence.querySelectorAll("button, [hidden]")) part.hidden = !part.hidden;
  focusOn(sentence);
}

const tables = new Map([...document.querySelectorAll(".table")].map((figure) => [figure.id, new Table(figure)]));

// The bar spans the page, so its size changes whenever the page's width does.
new ResizeObserver(([bar]) => {
  document.documentElement.style.setProperty("--bar", `${bar.target.offsetHeight}px`);
  for (const table of tables.values()) table.chooseLayout();
}).observe(document.querySelector(".bar"));

addEventListener("beforeprint", () => {
  for (const table of tables.values()) {
    const limit = table.limit;
    table.show(Infinity);
    // On paper, sentences take the least room in cards.
    table.figure.classList.toggle("cards", table.figure.matches(".with-paragraphs"));
    const restore = () => (table.show(limit), table.chooseLayout());
    addEventListener("afterprint", restore, { once: true });
  }
});
