for (const table of document.querySelectorAll("table.sortable")) {
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    const sort = () => {
      const sign = heading.getAttribute("aria-sort") === "descending" ? 1 : -1;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const order = (a, b) =>
        "value" in a.dataset ? a.dataset.value - b.dataset.value : a.textContent.localeCompare(b.textContent);
      const body = table.tBodies[0];
      body.append(...[...body.rows].sort((a, b) => sign * order(a.cells[column], b.cells[column])));
    };
    heading.tabIndex = 0;
    heading.addEventListener("click", sort);
    heading.addEventListener("keydown", (event) => event.key === "Enter" && sort());
  });
}

const filters = [...document.querySelectorAll("select[name]")];
const applyFilters = () => {
  for (const row of document.querySelectorAll("#costs tbody tr")) {
    row.hidden = filters.some((filter) => filter.value !== "all" && row.dataset[filter.name] !== filter.value);
  }
};
filters.forEach((filter) => filter.addEventListener("change", applyFilters));
applyFilters();
