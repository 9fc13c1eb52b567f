// The report's data, DOM helpers and number formats. User data enters the DOM only as text, never as HTML.
const getElement = (id) => document.getElementById(id);
const report = JSON.parse(getElement("report-data").textContent);
const { itemNames, groupNames, words } = report;
const [isComparison, isSequential, isLookup] = ["compare", "sequences", "related"].map((kind) => report.kind === kind);
const STEP_SEPARATOR = -1;
const categories = new Set(report.categories);

function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}
const createButton = (text, onclick, properties) => createElement("button", { type: "button", onclick, ...properties }, text);
const createMutedText = (text) => createElement("span", { className: "muted" }, text);

const createFormatter = (options) => new Intl.NumberFormat("en", options).format;
const formatInteger = createFormatter({ maximumFractionDigits: 0 });
const formatTwoDigits = createFormatter({ maximumSignificantDigits: 2 });
const formatRounded = (number) => (Math.abs(number) >= 10 ? formatInteger(number) : formatTwoDigits(number));
const formatPercent = (share) => (share > 0.99 && share < 1 ? `${Math.floor(1000 * share) / 10}%` : `${formatRounded(100 * share)}%`);
const formatPoints = (points) => `${points > 0 ? "+" : ""}${formatRounded(points)}`;
const formatCount = (count, noun) => `${formatInteger(count)} ${noun}${count === 1 ? "" : "s"}`;
const capitalize = (text) => text[0].toUpperCase() + text.slice(1);
const compareText = new Intl.Collator("en", { numeric: true }).compare;
const divide = (numerator, denominator) => (denominator ? numerator / denominator : null);

// Keeps the first row for every key, in the original order.
function deduplicateBy(rows, getKey) {
  const seenKeys = new Set();
  return rows.filter((row) => seenKeys.size < seenKeys.add(getKey(row)).size);
}

// `left` and `right` are the two sides as item ids, with STEP_SEPARATOR between the steps of a sequence.
function decodeRows(encodedRows, fields) {
  return encodedRows.map((values) => {
    const [left, right, group] = values;
    const row = { left, right, group, patternKey: `${left}>${right}`, items: left.concat(right).filter((id) => id !== STEP_SEPARATOR) };
    fields.forEach((field, index) => (row[field] = values[index + 3]));
    row.share = divide(row.count, row.antecedent_count);
    row.base = divide(row.base_count, row.base_total);
    row.expected = row.expected_count ? row.expected_count / row.antecedent_count : row.base;
    row.likelier = divide(row.share, row.expected);
    row.points = row.share === null || row.base === null ? null : 100 * (row.share - row.base);
    return row;
  });
}
const allRows = decodeRows(report.rows, report.fields);
const hasField = (field) => report.fields.includes(field);
// For a rule of a grouped run: its counts in each group against all other groups, the largest gap first.
const gapsByPattern = Map.groupBy(decodeRows(report.gaps, report.gapFields), (gap) => gap.patternKey);
const getLargestGap = (row) => gapsByPattern.get(row.patternKey)?.[0];
const hasGaps = gapsByPattern.size > 0;
