// A rater's answers as the CSV file that `--gold` reads.

function csvCell(text) {
  const isFormula = /^\s*[=+\-@]/.test(text) && !/^[+-]\d+(\.\d+)?$/.test(text);
  const cell = isFormula ? `'${text}` : text;
  return /[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

function download({ columns, rows, questions, skip }, rater, answers) {
  const saved = new Date().toISOString();
  const filled = rows.map((row) => [...row, rater, saved]);
  questions.forEach(({ row, column }, at) => {
    filled[row][column] = answers[at] === SKIPPED ? skip : (answers[at] ?? "");
  });
  const table = [[...columns, "rater", "saved"], ...filled];
  const csv = table.map((row) => `${row.map(csvCell).join(",")}\r\n`).join("");

  const page = decodeURIComponent(location.pathname.split("/").pop()).replace(/\.html$/i, "");
  const link = element("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", csv], { type: "text/csv" }));
  link.download = `${page || "queue"}-${rater}.csv`;
  link.click();
}
