// Filters the cases, shows them a few at a time, and unfolds what the address points to.
// The address holds the filter, as in #cases?judge=gpt-4o&axis=clarity.
const STEP = 10;
const cases = [...document.querySelectorAll(".case")].map((element) => ({
  element,
  filters: JSON.parse(element.dataset.filters),
}));
const selects = [...document.querySelectorAll("#filters select")];
const more = document.getElementById("more");
let limit = STEP;

function show() {
  const chosen = selects.filter((select) => select.value);
  const judge = chosen.find((select) => select.name === "judge")?.value;
  const seen = new Set(); // an item's scores are shown on its most telling axis alone
  const matching = cases
    .filter(({ filters }) => chosen.every((select) => filters[select.name].includes(select.value)))
    .map(({ element }) => element)
    .filter(({ dataset }) => !seen.has(dataset.thing) && seen.add(dataset.thing));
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

function followAddress() {
  const [id, query] = location.hash.slice(1).split("?");
  const asked = new URLSearchParams(query);
  for (const select of selects) {
    select.value = asked.get(select.name) ?? "";
    if (select.selectedIndex < 0) select.value = "";
  }
  limit = STEP;
  show();
  const target = id && document.getElementById(id);
  const fold = target && (target.closest("details") ?? target.querySelector("details"));
  if (fold) fold.open = true;
  return target;
}

document.getElementById("filters").addEventListener("change", () => {
  const chosen = selects.filter((select) => select.value).map(({ name, value }) => [name, value]);
  history.replaceState(null, "", chosen.length ? `#cases?${new URLSearchParams(chosen)}` : "#cases");
  followAddress();
});
more.addEventListener("click", () => {
  limit += STEP;
  const next = show()[limit - STEP];
  next.tabIndex = -1;
  next.focus(); // the keyboard carries on from the first new case
});
for (const event of ["load", "hashchange"]) {
  addEventListener(event, () => followAddress()?.scrollIntoView?.());
}
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll(":not(#cases) > details:not([open])");
  for (const fold of folded) fold.open = true;
  addEventListener("afterprint", () => folded.forEach((fold) => (fold.open = false)), { once: true });
});
document.getElementById("filters").hidden = false;
