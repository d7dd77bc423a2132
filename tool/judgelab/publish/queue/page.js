// Who is labelling, which question they are at, and what their keys and clicks do.

const byId = (id) => document.getElementById(id);
const content = JSON.parse(byId("content").textContent);
const { id, items, questions } = content;
const DOUBLE_CLICK = { ms: 600, pixels: 24 }; // a little over what Windows and phones allow
const ONE_NUMBER_MS = 1500; // `0` and `.5` further apart than this are two scores
const RAW_KEY = "m";
const SKIP_KEY = "s";

let work;
// The rater and the place are this tab's own.
let rater = null;
let at = 0;
let isRaw = false;
let beforeTyping; // the answer that stands if what is typed turns out to be no score
let lastDigit = null; // the key press that has just given a score, in case it goes on
let lastClick = null; // the click that has just moved on

const answersOf = (name) => questions.map((_, n) => work.get(name, n));

function tally(answers) {
  const nSkipped = answers.filter((choice) => choice === SKIPPED).length;
  const answered = `${answers.filter(Boolean).length} of ${questions.length} answered`;
  return nSkipped ? `${answered}, ${nSkipped} skipped` : answered;
}

// Who and where

function start(name, place) {
  rater = work.names.find((known) => folded(known) === folded(name)) ?? name;
  work.set(rater, "name", rater);
  goTo(place ?? work.get(rater, "at") ?? 0);
}

function askName() {
  rater = null;
  rememberPlace();
  byId("rater").value = "";
  showQuestion();
  byId("rater").focus();
}

function goTo(place) {
  at = Math.max(0, Math.min(place, questions.length));
  work.set(rater, "at", at);
  rememberPlace();
  lastDigit = null;
  showQuestion();
  byId("main").focus(); // so that the space bar scrolls, and presses no button a second time
}

function rememberPlace() {
  try {
    sessionStorage.setItem(work.store, JSON.stringify({ rater, at }));
  } catch {} // a reload will ask for the name
}

// Only a reload is sure to be the same person. Whoever opens the page is asked.
function placeBeforeReload() {
  try {
    const isReload = performance.getEntriesByType("navigation")[0].type === "reload";
    return isReload ? JSON.parse(sessionStorage.getItem(work.store)) : null;
  } catch {
    return null;
  }
}

// Answering

function answer(choice) {
  work.set(rater, at, choice);
  goTo(at + 1);
}

// A score is kept as it is typed, so that no way of leaving the box can drop it.
function onTyping() {
  const [low, high] = questions[at].scale;
  const typed = byId("score").value.normalize("NFKC").trim().replace(",", ".");
  const isScore = /^-?(\d+\.?\d*|\.\d+)$/.test(typed) && low <= +typed && +typed <= high;
  byId("score").setCustomValidity(isScore || !typed ? "" : `Type a number from ${low} to ${high}.`);
  work.set(rater, at, isScore ? String(+typed) : beforeTyping);
  showWork();
}

function beginTyping(text) {
  byId("score").focus();
  byId("score").value = text;
  onTyping();
}

// Leaving is held up while the box holds something that is no score.
const leaving = (leave) => () => byId("score").reportValidity() && leave();
const moveBy = (steps) => leaving(() => goTo(at + steps));

// A digit moves on at once, unless a longer whole score begins with it. A point takes that back.
function onNumberKey(key, time) {
  const low = questions[lastDigit?.at]?.scale[0];
  if (/[.,]/.test(key) && lastDigit && (low >= 1 || time - lastDigit.time < ONE_NUMBER_MS)) {
    const digit = lastDigit;
    work.set(rater, digit.at, digit.beforeTyping);
    goTo(digit.at);
    return beginTyping(digit.key + key);
  }
  const question = questions[at];
  if (!question) return;
  const mayGoOn = key !== "0" && key * 10 <= question.scale[1];
  if (!question.choices.includes(key) || mayGoOn) return beginTyping(key);
  const digit = { key, at, time, beforeTyping };
  answer(key);
  lastDigit = digit;
}

// The keys of each choice, of which the first is shown. A choice of one character is its own key.
// Beside numbers the rest get letters, so that no key gives another number.
function keysFor({ choices, scale }) {
  const isFree = (key) => /^[a-z\d]$/.test(key) && key !== SKIP_KEY && key !== RAW_KEY;
  const own = choices.map((choice) => choice.toLowerCase()).map((key) => isFree(key) && key);
  const hasNumbers = scale || choices.some((choice) => /^-?[\d.]+$/.test(choice));
  const spare = [...(hasNumbers ? "" : "1234567890"), ..."qwertyuiopdfghjklzxcvbn"];
  const unused = spare.filter((key) => !own.includes(key));
  return own.map((key) => (key && hasNumbers ? [key] : [key, unused.shift()].filter(Boolean)));
}

function onKey(event) {
  if (!rater || !event.key || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  if (event.target === byId("score") && !/^[a-z]$/.test(key)) return;
  const question = questions[at];
  const chosen = question?.choices[keysFor(question).findIndex((keys) => keys.includes(key))];
  if (key === "arrowleft" || key === "backspace") moveBy(-1)();
  else if (key === "arrowright") moveBy(1)();
  else if (event.repeat) return; // a key held down would answer items unseen
  else if (questions[0].scale && /^[\d.,-]$/.test(key)) onNumberKey(key, event.timeStamp);
  else if (question && key === RAW_KEY) toggleRaw();
  else if (question && key === SKIP_KEY) answer(SKIPPED);
  else if (chosen !== undefined) answer(chosen);
  else return;
  event.preventDefault();
}

// The second click of a double click would land on a question that nobody has read.
function onAnyClick(event) {
  if (!event.detail) return; // made with the keyboard
  const isSecond =
    lastClick &&
    event.timeStamp - lastClick.timeStamp < DOUBLE_CLICK.ms &&
    Math.hypot(event.x - lastClick.x, event.y - lastClick.y) < DOUBLE_CLICK.pixels;
  if (isSecond) {
    event.stopPropagation();
    event.preventDefault();
    byId("main").focus();
  } else {
    lastClick = event.target.closest("#choices button, #skip, #exact button") && event;
  }
}

// Showing

let shownItem = null;

function showQuestion() {
  const question = rater && questions[at];
  byId("start").hidden = Boolean(rater);
  for (const part of ["header", "footer"]) byId(part).hidden = !rater;
  for (const part of ["texts", "question", "skip", "next"]) byId(part).hidden = !question;
  byId("end").hidden = !rater || Boolean(question);
  byId("raw").hidden = !question || !items[question.item].trees.some(Boolean);
  byId("back").disabled = at === 0;
  byId("position").textContent = question ? `Item ${question.item + 1} of ${items.length}` : "The end";
  byId("score").setCustomValidity("");
  if (question) {
    if (question.item !== shownItem) {
      showTexts(items[question.item], isRaw);
      byId("main").scrollTop = 0;
    }
    showChoices(question);
  }
  shownItem = question?.item;
  showWork();
  showMore();
}

function showChoices(question) {
  const ofItem = questions.filter((other) => other.item === question.item);
  const nth = ofItem.indexOf(question);
  byId("axis").hidden = !question.axis;
  byId("axis").textContent = question.axis + (ofItem.length > 1 ? ` (${nth + 1} of ${ofItem.length})` : "");
  byId("footer").style.setProperty("--hue", 205 + 137 * nth); // far from its neighbours' hues
  byId("prompt").textContent = question.task;
  byId("hint").textContent = question.hint;

  const keys = keysFor(question);
  const buttons = question.choices.map((choice, n) => {
    const button = element("button", question.names[n]);
    const [key] = keys[n];
    if (key) button.setAttribute("aria-keyshortcuts", keys[n].join(" "));
    if (key && key !== question.names[n].toLowerCase()) {
      button.prepend(Object.assign(element("kbd", key.toUpperCase()), { ariaHidden: "true" }));
    }
    button.onclick = () => answer(choice);
    return button;
  });
  byId("choices").replaceChildren(...buttons);
  beforeTyping = work.get(rater, at);
  byId("exact").hidden = !question.scale;
  byId("score").value = (question.scale && beforeTyping) || "";
}

// All that another tab can change.
function showWork() {
  if (!rater) return showRaters();
  const answers = answersOf(rater);
  const nSeen = answers.filter((choice) => choice !== undefined).length;
  byId("name").textContent = rater;
  byId("count").textContent = tally(answers);
  byId("outcome").textContent = `${tally(answers)}. Thank you.`;
  Object.assign(byId("progress"), { max: questions.length, value: nSeen });
  byId("download").disabled = byId("download-at-end").disabled = !nSeen;
  byId("first-open").hidden = answers.every(Boolean);
  byId("skip").setAttribute("aria-pressed", answers[at] === SKIPPED);
  questions[at]?.choices.forEach((choice, n) => {
    byId("choices").children[n].setAttribute("aria-pressed", choice === answers[at]);
  });
}

function showRaters() {
  const buttons = work.names.map((name) => {
    const button = element("button", `Continue as ${name} (${tally(answersOf(name))})`);
    return Object.assign(button, { type: "button", onclick: () => start(name) });
  });
  byId("raters").replaceChildren(...buttons);
  const unnamed = work.earlier.rater.trim() ? [] : Object.values(work.earlier.answers);
  byId("unnamed").hidden = !unnamed.length;
  byId("unnamed-count").textContent = tally(unnamed);
}

function toggleRaw() {
  isRaw = !isRaw;
  byId("raw").setAttribute("aria-pressed", isRaw);
  showTexts(items[questions[at].item], isRaw);
  showMore();
}

function listen() {
  byId("start").onsubmit = (event) => {
    event.preventDefault();
    const name = byId("rater").value.trim();
    if (event.submitter === byId("claim")) work.claimEarlier(name);
    start(name);
  };
  byId("exact").onsubmit = (event) => {
    event.preventDefault();
    if (byId("score").value.trim()) goTo(at + 1);
  };
  byId("score").oninput = onTyping;
  byId("score").onfocus = () => byId("score").select();
  byId("change-rater").onclick = leaving(askName);
  byId("back").onclick = moveBy(-1);
  byId("next").onclick = moveBy(1);
  byId("skip").onclick = () => answer(SKIPPED);
  byId("raw").onclick = toggleRaw;
  byId("more").onclick = () => byId("main").scrollBy(0, byId("main").clientHeight * 0.8);
  byId("first-open").onclick = () => goTo(answersOf(rater).findIndex((choice) => !choice));
  byId("download").onclick = leaving(() => download(content, rater, answersOf(rater)));
  byId("download-at-end").onclick = byId("download").onclick;
  byId("clear").onclick = () => {
    if (!confirm(`Erase every answer that ${rater} gave on this page?`)) return;
    work.erase(rater, questions.length);
    askName();
  };
  byId("main").onscroll = showMore;
  addEventListener("resize", showMore);
  addEventListener("keydown", onKey);
  addEventListener("click", onAnyClick, { capture: true });
}

Work.open(id, showWork, () => (byId("unsaved").hidden = false)).then((opened) => {
  work = opened;
  listen();
  const place = placeBeforeReload();
  if (place?.rater) start(place.rater, place.at);
  else askName();
});
