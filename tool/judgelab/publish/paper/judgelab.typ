// Written by judgelab, and refreshed by each run: how a paper looks, and how it gets at the results.

#let results = json("results.json")

#let paper(title: none, subtitle: none, author: none, body) = {
  set document(title: title, date: none)
  set page(
    paper: "a4",
    margin: (x: 2.5cm, top: 2.3cm, bottom: 2.5cm),
    footer: context text(8.5pt, luma(90))[#results.provenance #h(1fr) #counter(page).display()],
  )
  set text(font: ("Libertinus Serif", "DejaVu Sans"), size: 10.5pt, lang: "en", region: "gb")
  set par(justify: true, leading: 0.6em, spacing: 0.95em)
  set heading(numbering: "1.1")
  show heading: set block(above: 1.4em, below: 0.8em)
  show heading.where(level: 1): set text(12.5pt)
  show heading.where(level: 2): set text(10.5pt)
  show raw: set text(8.3pt)
  show bibliography: set text(9.3pt)
  show bibliography: set par(justify: false)
  show figure: set block(spacing: 1.4em)
  show figure.where(kind: table): set figure.caption(position: top)
  show figure.caption: set par(justify: false)
  show figure.caption: it => block(width: 100%, sticky: it.position == top, align(left, text(9.3pt)[
    *#it.supplement #context it.counter.display(it.numbering).* #it.body
  ]))

  align(center)[
    #set par(justify: false)
    #text(17pt, weight: "bold", title)
    #for line in (subtitle, author).filter(line => line != none) [#v(-0.5em) #text(12pt, line)]
  ]
  body
}

#let abstract = pad.with(x: 1.2em, top: 0.8em)
#let notice = block.with(
  width: 100%, inset: 10pt, fill: luma(243), stroke: (left: 2pt + luma(80)), above: 1.2em,
)

// A table with a caption. `flush-left` says of each column whether it holds words.
#let ruled(name, caption, head, rows, flush-left: (true,)) = {
  let body = {
    set text(9pt, number-width: "tabular")
    set par(justify: false, leading: 0.45em)
    table(
      columns: head.len(),
      align: (x, _) => bottom + if flush-left.at(x, default: false) { left } else { right },
      stroke: none,
      inset: (x: 5pt, y: 3pt),
      table.header(table.hline(stroke: 0.7pt), ..head.map(strong), table.hline(stroke: 0.4pt)),
      ..rows.flatten(),
      table.hline(stroke: 0.7pt),
    )
  }
  show figure: set block(breakable: rows.len() > 10)
  [#figure(body, caption: caption, kind: table) #label("table-" + name)]
}

// Figures do not float, so each stays with its text. None is tall enough to leave half a page empty.
#let pictured(name, caption, alt: none, width: 100%) = [
  #figure(image("figures/" + name + ".svg", width: width, alt: alt), caption: caption)
  #label("figure-" + name)
]

// One number, by its key in numbers.tex. An unknown key stops the build.
#let result(key) = results.numbers.at(key)

// Computed paragraphs: "abstract", "data", "limits", "claims" or the name of an analysis.
// They end with references to those of their tables and figures that the paper prints.
#let computed(name) = {
  let gone = (emph[These records give no result called “#name”.],)
  set text(hyphenate: false) // names stay whole
  results.text.at(name, default: gone).join(parbreak())
  context {
    let shown = results.shown.at(name, default: ()).map(label).filter(it => query(it).len() == 1)
    if shown != () [ See #shown.map(ref).join(", ", last: " and ").]
  }
}

#let result-table(name, caption: auto) = if name in results.tables {
  let found = results.tables.at(name)
  let caption = if caption == auto { found.caption } else { caption }
  ruled(name, caption, found.head, found.rows, flush-left: found.left)
}

#let result-figure(name, caption: auto) = if name in results.figures {
  let (usual, alt) = results.figures.at(name)
  pictured(name, if caption == auto { usual } else { caption }, alt: alt)
}

// Sections that did not exist when paper.typ was written, and so are not among the `known`.
#let newer-sections(known) = for (name, source) in results.sections {
  let scope = (computed: computed, result-table: result-table, result-figure: result-figure)
  if name not in known { eval(source, mode: "markup", scope: scope) }
}

#let claims-appendix() = if "claims" in results.tables {
  heading(numbering: none)[Appendix: every printed figure]
  result-table("claims")
}

#let provenance-notice() = if results.provenance != "" { notice[*The data:* #results.provenance] }
