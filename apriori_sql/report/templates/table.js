// The cards, the sortable table, the details dialog and the export.
const MAX_CARDS = 6;
const PAGE_SIZE = 25;

// Returns the first eligible rows, skipping a row if half of its items are on earlier cards.
// A comparison takes turns between rises and falls, and between those with and without a zero count.
function selectHeadlines(rows) {
  const getCategory = (row) => (isComparison ? 2 * !(row.count && row.base_count) + (row.points < 0) : 0);
  const queues = [...Map.groupBy(rows.filter((row) => row.is_headline), getCategory)].sort(([a], [b]) => a - b).map(([, queue]) => queue.values());
  const [headlines, usedItems, selectedItem] = [[], new Set(), getSelectedItem()];
  while (queues.length && headlines.length < MAX_CARDS) {
    const queue = queues.shift();
    for (let row; (row = queue.next().value);) {
      const items = row.items.filter((item) => item !== selectedItem || row.items.length === 1);
      if (2 * items.filter((item) => usedItems.has(item)).length >= items.length) continue;
      for (const item of items) usedItems.add(item);
      headlines.push(row);
      queues.push(queue);
      break;
    }
  }
  return headlines;
}

function showDetails(row) {
  const renderList = (entries) => createElement("dl", {}, ...entries.flatMap(([title, content]) => [createElement("dt", {}, title), createElement("dd", {}, ...content)]));
  const gaps = gapsByPattern.get(row.patternKey) ?? [];
  getElement("details-content").replaceChildren(
    ...renderDescription(row),
    renderList(getColumns().filter((column) => column.isNumeric).map((column) => [column.title, column.render(row)])),
    gaps.length ? createElement("h3", {}, gaps.length < report.gapLimit ? "Share by group" : `Share in the ${formatCount(gaps.length, "group")} with the clearest gap`) : "",
    renderList(gaps.map((gap) => [groupNames[gap.group], [renderDirection(gap), ...renderRatio(gap.count, gap.antecedent_count)]])));
  getElement("details").showModal();
}

// The `sort` parameter is a column key, with a minus prefix for descending order.
function getSortOrder() {
  const [, minus, key] = (view.get("sort") ?? "").match(/^(-?)(.*)/s);
  return { column: getColumns().find((column) => column.key === key), sign: minus ? -1 : 1 };
}

// The sort is stable, with nulls last.
function sortRows(rows) {
  const { column, sign } = getSortOrder();
  if (!column) return rows;
  const compareValues = ([a], [b]) => (a === null) - (b === null) || sign * (column.isNumeric ? a - b : compareText(a, b));
  return rows.map((row) => [column.getValue(row), row]).sort(compareValues).map(([, row]) => row);
}

function createCell(tag, column, properties, ...children) {
  const cell = createElement(tag, { className: column.isNumeric ? "numeric" : "", ...properties }, ...children);
  Object.assign(cell.dataset, { key: column.key, title: column.title });
  return cell;
}

function renderHeaderCell(column, columnIndex) {
  const { column: sortColumn, sign } = getSortOrder();
  const isSorted = sortColumn?.key === column.key;
  const toggleSort = () => {
    setViewParameter("sort", (isSorted ? sign > 0 : column.isNumeric) ? `-${column.key}` : column.key);
    getElement("rows").tHead.querySelectorAll("button")[columnIndex].focus();
  };
  return createCell("th", column, { scope: "col", ariaSort: isSorted ? (sign > 0 ? "ascending" : "descending") : null }, createButton(column.title, toggleSort));
}

function renderTable(rows, rowLimit = PAGE_SIZE) {
  const [table, columns] = [getElement("rows"), getColumns().filter((column) => !column.isDetail)];
  const renderRow = (row) => createElement("tr", { tabIndex: -1 },
    ...columns.map((column) => createCell("td", column, {}, ...column.render(row))),
    createElement("td", { className: "screen-only" }, createButton("Details", () => showDetails(row), { className: "item" })));
  table.tHead.replaceChildren(createElement("tr", {}, ...columns.map(renderHeaderCell), createElement("td", { className: "screen-only" })));
  table.tBodies[0].replaceChildren(...rows.slice(0, rowLimit).map(renderRow));
  getElement("pagination").hidden = rows.length <= rowLimit;
  getElement("page-status").textContent = `These are the first ${formatRatio(rowLimit, rows.length)}.`;
  getElement("more").onclick = () => {
    renderTable(rows, rowLimit + 4 * PAGE_SIZE);
    table.tBodies[0].rows[rowLimit].focus();
  };
}

// An export has every matching row and every column. If rows are missing, its last heading says so.
function formatDelimited(rows, delimiter) {
  const formatCell = (value) => (typeof value === "string" ? `"${value.replaceAll('"', '""')}"` : Number.isFinite(value) ? Number(value.toFixed(6)) : "");
  const fields = getColumns().flatMap((column) => column.exports);
  if (describeMissingRows()) fields.push([`Incomplete: ${describeMissingRows()}`, () => null]);
  const lines = [fields.map(([title]) => title), ...rows.map((row) => fields.map(([, getValue]) => getValue(row)))];
  return lines.map((cells) => `${cells.map(formatCell).join(delimiter)}\r\n`).join("");
}

function downloadCsv(rows) {
  // Excel needs the byte order mark to read the file as UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", formatDelimited(rows, ",")], { type: "text/csv" }));
  createElement("a", { href, download: `${getNoun()}s${describeMissingRows() ? "-incomplete" : ""}.csv` }).click();
}

async function copyToClipboard(text, description) {
  try {
    await navigator.clipboard.writeText(text);
    getElement("copy-status").textContent = `Copied ${description}.`;
  } catch {
    getElement("copy-status").textContent = "The browser does not let this page copy.";
  }
}
