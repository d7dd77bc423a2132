"use strict";
// Users' text reaches the page only through `textContent`, so it is never markup.

const byId = (id) => document.getElementById(id);
const { id, items, questions, scale, columns, rows } = JSON.parse(byId("content").textContent);
const STORE = `judgelab-queue-${id}`;
const SKIPPED = false;
const DOUBLE_CLICK_MS = 300;

// `answers` holds a choice, or SKIPPED, under the number of each question that was seen to.
const fresh = () => ({ answers: {}, at: 0, rater: "" });
let work = fresh();
let shownItem = null;
let lastClick = -Infinity;

function load() {
  try {
    work = JSON.parse(localStorage.getItem(STORE)) ?? fresh();
  } catch {
    byId("unsaved").hidden = false;
  }
}

function change(changes) {
  work = { ...work, ...changes };
  try {
    localStorage.setItem(STORE, JSON.stringify(work));
  } catch {
    byId("unsaved").hidden = false;
  }
  show();
}

function goTo(at) {
  change({ at: Math.max(0, Math.min(at, questions.length)) });
  byId("main").focus(); // so that the space bar scrolls, and presses no button a second time
}

function answer(choice) {
  work.answers[work.at] = choice;
  goTo(work.at + 1);
}

// The second click of a double click would answer the next item unseen.
function onClick(choice) {
  return (event) => {
    const isSecond = event.detail > 1 && event.timeStamp - lastClick < DOUBLE_CLICK_MS;
    lastClick = event.timeStamp;
    if (!isSecond) answer(choice);
  };
}

function element(tag, text) {
  const made = document.createElement(tag);
  made.textContent = text;
  return made;
}

// A digit is its own key. Beside digits the rest get letters, so that no key gives another number.
function keysFor(choices) {
  const isDigit = (choice) => /^\d$/.test(choice);
  const hasNumbers = choices.some((choice) => /^-?[\d.]+$/.test(choice));
  const spare = [...(hasNumbers ? "" : "1234567890"), ..."qwertyuiopdfghjklzxcvbnm"];
  return choices.map((choice) => (isDigit(choice) ? choice : spare.shift()));
}

function show() {
  const question = questions[work.at];
  const given = Object.values(work.answers);
  const nSkipped = given.filter((choice) => choice === SKIPPED).length;
  const labelled = `${given.length - nSkipped} of ${questions.length} answered`;
  byId("count").textContent = nSkipped ? `${labelled}, ${nSkipped} skipped` : labelled;
  Object.assign(byId("progress"), { max: questions.length, value: given.length });
  byId("position").textContent = question ? `Item ${question.item + 1} of ${items.length}` : "The end";
  byId("welcome").hidden = question?.item !== 0;
  byId("end").hidden = Boolean(question);
  for (const part of ["texts", "question", "skip", "next"]) byId(part).hidden = !question;
  byId("back").disabled = work.at === 0;
  byId("download").disabled = byId("download-at-end").disabled = given.length === nSkipped;
  byId("rater").value = work.rater;

  if (question) {
    showItem(question.item);
    showQuestion(question);
  } else {
    byId("outcome").textContent = `${labelled}. Thank you.`;
    byId("first-open").hidden = firstOpen() < 0;
  }
}

function showItem(item) {
  if (item === shownItem) return;
  shownItem = item;
  const sections = items[item].texts.map(([heading, text]) => {
    const section = document.createElement("section");
    section.classList.toggle("answer", heading.startsWith("Answer"));
    section.append(element("h2", heading), Object.assign(element("p", text), { dir: "auto" }));
    return section;
  });
  byId("texts").replaceChildren(...sections);
  byId("main").scrollTop = 0;
}

function showQuestion(question) {
  const given = work.answers[work.at];
  const ofItem = questions.filter((other) => other.item === question.item);
  const place = ofItem.length > 1 ? `(${ofItem.indexOf(question) + 1} of ${ofItem.length}) ` : "";
  byId("prompt").textContent = place + question.prompt;

  const keys = keysFor(question.choices);
  const buttons = question.choices.map((choice, n) => {
    const button = element("button", question.names[n]);
    if (keys[n]) {
      button.setAttribute("aria-keyshortcuts", keys[n]);
      // A digit that is its own key needs no hint.
      const hint = Object.assign(element("kbd", keys[n].toUpperCase()), { ariaHidden: "true" });
      if (keys[n] !== choice) button.prepend(hint);
    }
    button.setAttribute("aria-pressed", choice === given);
    button.onclick = onClick(choice);
    return button;
  });
  byId("choices").replaceChildren(...buttons);
  byId("skip").setAttribute("aria-pressed", given === SKIPPED);
  byId("score").value = scale && given ? given : "";
}

function firstOpen() {
  return questions.findIndex((_, at) => !work.answers[at]);
}

function csvCell(text) {
  const isFormula = /^\s*[=+\-@]/.test(text) && !/^[+-]\d+(\.\d+)?$/.test(text);
  const cell = isFormula ? `'${text}` : text;
  return /[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

function download() {
  const rater = work.rater.trim();
  const filled = rows.map((row) => (rater ? [...row, rater] : [...row]));
  questions.forEach(({ row, column }, at) => (filled[row][column] = work.answers[at] || ""));
  const table = [rater ? [...columns, "rater"] : columns, ...filled];
  const csv = table.map((row) => `${row.map(csvCell).join(",")}\r\n`).join("");

  const page = decodeURIComponent(location.pathname.split("/").pop()).replace(/\.html$/i, "");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", csv], { type: "text/csv" }));
  link.download = `${page || "queue"}-${rater || "labels"}.csv`;
  link.click();
}

function onKey(event) {
  const isTyping = event.target instanceof HTMLInputElement;
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const question = questions[work.at];
  const chosen = question?.choices[keysFor(question.choices).indexOf(key)];
  if (key === "arrowleft" || key === "backspace") goTo(work.at - 1);
  else if (key === "arrowright") goTo(work.at + 1);
  else if (event.repeat) return; // a key held down would answer items unseen
  else if (question && key === "s") answer(SKIPPED);
  else if (chosen !== undefined) answer(chosen);
  else return;
  event.preventDefault();
}

byId("back").onclick = () => goTo(work.at - 1);
byId("next").onclick = () => goTo(work.at + 1);
byId("skip").onclick = onClick(SKIPPED);
byId("first-open").onclick = () => goTo(firstOpen());
byId("download").onclick = byId("download-at-end").onclick = download;
byId("rater").oninput = (event) => change({ rater: event.target.value });
byId("clear").onclick = () => {
  if (confirm("Erase every answer that this browser holds for this page?")) change(fresh());
};
byId("exact").onsubmit = (event) => {
  event.preventDefault();
  answer(String(byId("score").valueAsNumber));
};
if (scale) {
  byId("exact").hidden = false;
  Object.assign(byId("score"), { min: scale[0], max: scale[1] });
}
addEventListener("keydown", onKey);
// Another tab with this page has changed the work.
addEventListener("storage", (event) => {
  if (event.key !== STORE || !event.newValue) return;
  work = JSON.parse(event.newValue);
  show();
});

load();
goTo(work.at);
