// The texts of an item. They reach the page only as text nodes, so they are never markup.

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// A node of the tree that markdown.py gives.
function built(node) {
  if (typeof node === "string") return node;
  const [tag, attributes, children] = node;
  const made = Object.assign(element(tag), attributes);
  for (const child of children) made.append(built(child));
  return made;
}

function showTexts({ texts, trees }, isRaw) {
  const sections = texts.map(([heading, text], n) => {
    const nodes = (!isRaw && trees[n]) || [["p", {}, text ? [text] : []]];
    const body = built(["div", { dir: "auto" }, nodes]);
    const section = element("section", element("h2", heading), body);
    section.classList.toggle("answer", heading.startsWith("Answer"));
    return section;
  });
  byId("texts").replaceChildren(...sections);
}

// Names the texts that go on below the fold.
function showMore() {
  const fold = byId("main").getBoundingClientRect().bottom;
  const unread = [...byId("texts").children].filter(
    (section) => section.lastChild.getBoundingClientRect().bottom > fold + 1,
  );
  byId("more").hidden = !unread.length;
  const headings = unread.map((section) => section.firstChild.textContent);
  byId("more").textContent = `↓ More to read: ${headings.join(", ")}`;
}
