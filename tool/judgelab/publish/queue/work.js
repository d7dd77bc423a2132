// What this browser holds of a queue: each rater's name, answers and last place.
// Each has its own entry, so that two tabs never write over each other's work.

const SKIPPED = false;

class Work {
  #entries = new Map(); // a copy of the entries, which serves alone if the browser keeps nothing

  // `onChange` is called when another tab has written, and `onFailure` if nothing can be kept.
  static async open(id, onChange, onFailure) {
    // Chromium silently detaches a page that asks for localStorage before the browser has taken
    // note of the page: it finds nothing and keeps nothing. This request is answered only after.
    await (async () => indexedDB.databases())().catch(() => {});
    const work = Object.assign(new Work(), { store: `judgelab-queue-${id}`, onFailure });
    work.#read();
    addEventListener("storage", () => {
      work.#read();
      onChange();
    });
    return work;
  }

  get names() {
    const stored = [...this.#entries].filter(([key]) => key.endsWith(',"name"]'));
    const names = [this.earlier.rater.trim(), ...stored.map(([, name]) => name)].filter(Boolean);
    return [...new Map(names.map((name) => [folded(name), name])).values()].sort();
  }

  // A page of 0.2.0 kept one rater's work in one entry, with or without a name.
  get earlier() {
    return this.#entries.get(this.store) ?? { answers: {}, at: 0, rater: "" };
  }

  claimEarlier(rater) {
    this.#write(this.store, { ...this.earlier, rater });
  }

  // `what` is "name", "at", or the number of a question, which holds a choice or SKIPPED.
  get(rater, what) {
    const { answers, at, rater: owner } = this.earlier;
    const own = this.#entries.get(this.#key(rater, what));
    if (own !== undefined || folded(owner) !== folded(rater)) return own;
    return what === "at" ? at : answers[what];
  }

  set(rater, what, value) {
    this.#write(this.#key(rater, what), value);
  }

  erase(rater, nQuestions) {
    for (const what of ["name", "at", ...Array(nQuestions).keys()]) this.set(rater, what, undefined);
    if (folded(this.earlier.rater) === folded(rater)) this.#write(this.store, undefined);
  }

  #key(rater, what) {
    return this.store + JSON.stringify([folded(rater), what]);
  }

  #read() {
    try {
      const own = Object.entries(localStorage).filter(([key]) => key.startsWith(this.store));
      const stored = own.map(([key, value]) => [key, JSON.parse(value)]);
      this.#entries = new Map(this.hasFailed ? [...stored, ...this.#entries] : stored);
    } catch {
      this.#fail();
    }
  }

  #write(key, value) {
    if (value === undefined) this.#entries.delete(key);
    else this.#entries.set(key, value);
    try {
      if (value === undefined) localStorage.removeItem(key);
      else localStorage.setItem(key, JSON.stringify(value));
    } catch {
      this.#fail();
    }
  }

  #fail() {
    this.hasFailed = true;
    this.onFailure();
  }
}

function folded(name) {
  return name.normalize("NFKC").toLowerCase().trim().replace(/\s+/g, " ");
}
