// A chart's nearest point shows its name and numbers below the chart, for the mouse, a finger or the keys.
for (const chart of document.querySelectorAll(".points")) {
  const points = JSON.parse(chart.dataset.points).map(([x, y, compound, text]) => ({ x, y, compound, text }));
  const readout = chart.nextElementSibling;
  const ring = chart.appendChild(create("span", { className: "ring", hidden: true }));
  const order = { x: [...points].sort((a, b) => a.x - b.x), y: [...points].sort((a, b) => a.y - b.y) };
  let current = null;

  const choose = (point) => {
    if (!point || point === current) return;
    current = point;
    Object.assign(ring.style, { left: `${point.x * 100}%`, top: `${point.y * 100}%` });
    ring.hidden = false;
    const link = create("a", { href: "#table-compounds", textContent: "Show its row" });
    link.addEventListener("click", () => {
      const input = document.querySelector(".bar .search");
      input.value = `"${point.compound}"`;
      input.dispatchEvent(new Event("input"));
    });
    readout.replaceChildren(create("b", { textContent: `${point.compound}: ${point.text}` }), " ", link);
  };

  const chooseNearest = (event) => {
    const box = chart.getBoundingClientRect();
    const distance = (point) =>
      Math.hypot(box.left + point.x * box.width - event.clientX, box.top + point.y * box.height - event.clientY);
    choose(points.reduce((nearest, point) => (distance(point) < distance(nearest) ? point : nearest)));
  };

  // A click holds its point, so that the mouse can leave for the link without choosing another.
  let isHeld = false;
  chart.addEventListener("pointermove", (event) => isHeld || chooseNearest(event));
  chart.addEventListener("pointerenter", () => (isHeld = false));
  chart.addEventListener("pointerdown", (event) => {
    chooseNearest(event);
    isHeld = true;
  });
  chart.addEventListener("focus", () => choose(current ?? points[0]));
  chart.addEventListener("keydown", (event) => {
    const steps = { ArrowLeft: ["x", -1], ArrowRight: ["x", 1], ArrowUp: ["y", -1], ArrowDown: ["y", 1] };
    if (event.key === "Enter") readout.querySelector("a")?.click();
    if (!(event.key in steps)) return;
    const [axis, step] = steps[event.key];
    choose(order[axis][order[axis].indexOf(current) + step]);
    event.preventDefault();
  });
  Object.assign(chart, { tabIndex: 0, role: "application", ariaLabel: "Points; the arrow keys move among them" });
  readout.textContent = "Point, tap or use the arrow keys to see a compound.";
}
