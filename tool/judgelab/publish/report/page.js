// Filters the cases and shows them a few at a time. Without it, the page shows them all.
const FIRST = 3, STEP = 10;
const cases = [...document.querySelectorAll(".case")].map((element) => ({
  element,
  filters: JSON.parse(element.dataset.filters),
}));
const selects = [...document.querySelectorAll("#filters select")];
const more = document.getElementById("more");
let limit = FIRST;

function show() {
  const chosen = selects.filter((select) => select.value);
  const judge = chosen.find((select) => select.name === "judge")?.value;
  const matching = cases
    .filter(({ filters }) => chosen.every((select) => filters[select.name].includes(select.value)))
    .map(({ element }) => element);
  const shown = matching.slice(0, limit);
  for (const { element } of cases) element.hidden = !shown.includes(element);
  for (const name of shown.flatMap((element) => [...element.querySelectorAll(".judges bdi")])) {
    name.classList.toggle("chosen", name.textContent === judge);
  }
  more.hidden = shown.length === matching.length;
  document.getElementById("showing").textContent =
    `Showing ${shown.length} of ${matching.length} in this page` +
    (judge ? `, where ${judge} was wrong, outvoted or gave no answer.` : ".");
  return shown;
}

document.getElementById("filters").addEventListener("change", () => {
  limit = FIRST;
  show();
});
more.addEventListener("click", () => {
  limit += STEP;
  const next = show()[limit - STEP];
  next.tabIndex = -1;
  next.focus(); // the keyboard carries on from the first new case
});
document.getElementById("filters").hidden = false;
show();
