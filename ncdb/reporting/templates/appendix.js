// On paper, the findings come first. The long tables and the folded ones follow them, in small type.
addEventListener("beforeprint", () => {
  const appendix = create("div", { id: "appendix" });
  appendix.append(create("h2", { textContent: "Appendix: the detailed tables" }));
  for (const section of document.querySelectorAll("section")) {
    const moved = [...section.querySelectorAll(".table")].filter(
      (figure) =>
        figure.matches(".folded") || tables.get(figure.id).matches.length > figure.dataset.firstRows,
    );
    if (!moved.length) continue;
    appendix.append(create("h3", { textContent: section.querySelector("h2").textContent }));
    for (const figure of moved) {
      const copy = appendix.appendChild(create("figure", { className: figure.matches(".wide") ? "wide" : "" }));
      copy.append(...[...figure.querySelectorAll("figcaption, output:not(:empty), table, .cut")].map((part) => part.cloneNode(true)));
      figure.classList.add("in-appendix");
    }
    section.append(create("p", { className: "see-appendix", textContent: "The appendix has this section's tables in full." }));
  }
  if (appendix.children.length > 1) document.body.append(appendix);
});

addEventListener("afterprint", () => {
  for (const added of document.querySelectorAll("#appendix, .see-appendix")) added.remove();
  for (const figure of document.querySelectorAll(".in-appendix")) figure.classList.remove("in-appendix");
});
