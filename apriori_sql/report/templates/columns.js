// The columns and the sentences, which are all that differs between the kinds of page.
const units = `${words.unit}s`;
const inGroup = groupNames.length && !isComparison ? " in the group" : "";

// Returns the items of a side, with `within` between the items of a step and `between` between steps.
const joinSide = (side, formatItem, within = " + ", between = " → ") => side.flatMap((id, index) =>
  (id === STEP_SEPARATOR ? [between] : [...(index && side[index - 1] !== STEP_SEPARATOR ? [within] : []), formatItem(id)]));
const formatSide = (side) => joinSide(side, (id) => itemNames[id]).join("");
const formatRatio = (count, total) => `${formatInteger(count)} of ${formatInteger(total)}`;
const renderRatio = (count, total) => (total ? [formatPercent(count / total), createMutedText(formatRatio(count, total))] : ["–"]);
// Braces stop a spreadsheet from parsing user text as a formula, a number or a date.
const wrapInBraces = (text) => `{${text}}`;
const formatFlag = (flag) => (flag ? "yes" : "no");

function renderDirection({ is_significant, points }) {
  const [symbol, label] = points > 0 ? ["▲ ", "higher"] : ["▼ ", "lower"];
  return is_significant ? createElement("span", { className: label, role: "img", title: `Really ${label}`, ariaLabel: `really ${label}` }, symbol) : "";
}

// A column has `getValue` for sorting, `render` for display, and `exports` as [heading, getter] pairs.
function createNumberColumn(key, title, format, properties) {
  const { getValue = (row) => row[key] ?? null } = properties ?? {};
  const [suffix, scale] = format === formatPercent ? [" %", 100] : ["", 1];
  return {
    key, title, getValue, isNumeric: true, render: (row) => [getValue(row) === null ? "" : format(getValue(row))],
    exports: [[title + suffix, (row) => getValue(row) && scale * getValue(row)]], ...properties,
  };
}
const createTextColumn = (key, title, getValue, render = (row) => [getValue(row)]) =>
  ({ key, title, getValue, render, exports: [[title, (row) => wrapInBraces(getValue(row))]] });
const createSideColumn = (key, title) =>
  createTextColumn(key, title, (row) => formatSide(row[key]), (row) => (row[key].length ? joinSide(row[key], (id) => createItemLink(id)) : [createMutedText("anything")]));
const createFlagColumn = (key, title, getFlag, properties) => createNumberColumn(key, title, formatFlag,
  { getValue: (row) => Number(Boolean(getFlag(row))), exports: [[title, (row) => formatFlag(getFlag(row))]], ...properties });

function createRatioColumn(key, title, countKey, totalKey, renderPrefix = () => "") {
  const column = createNumberColumn(key, title, formatPercent, { render: (row) => [renderPrefix(row), ...renderRatio(row[countKey], row[totalKey])] });
  column.exports.push([`${title}: ${units}`, (row) => row[countKey]], [`${title}: out of`, (row) => row[totalKey]]);
  return column;
}

const GAP_VERDICTS = ["too few to test", "may be luck", "real"];
const getVerdictIndex = (gap) => (gap.is_significant ? 2 : Number(Math.min(gap.antecedent_count, gap.base_total) >= report.minEvidenceCount));
const describeGap = (gap) => `${groupNames[gap.group]}: ${formatPercent(gap.share)} (${formatRatio(gap.count, gap.antecedent_count)}), elsewhere ${formatPercent(gap.base)}`;
const GAP_COLUMN = createNumberColumn("gap", "Gap between groups, in points", formatRounded, {
  getValue: (row, gap = getLargestGap(row)) => (gap ? 1000 * getVerdictIndex(gap) + Math.abs(gap.points) : null),
  render: (row, gap = getLargestGap(row)) => (gap ? [renderDirection(gap), `${formatPoints(gap.points)}, ${GAP_VERDICTS[getVerdictIndex(gap)]}`, createMutedText(describeGap(gap))] : ["–"]),
  exports: Object.entries({
    "Group that differs most": (gap) => wrapInBraces(groupNames[gap.group]), "Share % there": (gap) => 100 * gap.share,
    "Share % elsewhere": (gap) => 100 * gap.base, "Gap is real": (gap) => formatFlag(gap.is_significant),
  }).map(([title, getValue]) => [title, (row) => getLargestGap(row) && getValue(getLargestGap(row))]),
});

const isOneRowPerRule = () => hasGaps && !view.has("group") && !view.has("each");

// Returns the columns of the current view. The table omits those with `isDetail`.
function getColumns() {
  const showsRules = getKind() !== "patterns";
  const isDetail = true;
  const evidenceColumns = isComparison ? [
    createRatioColumn("share", "In the group", "count", "antecedent_count", renderDirection),
    createRatioColumn("base", `In ${words.reference}`, "base_count", "base_total"),
    createNumberColumn("points", "Difference, in points", formatPoints),
  ] : [
    createNumberColumn("count", capitalize(units), formatInteger),
    createNumberColumn("antecedent_count", "Out of", formatInteger, { isDetail }),
    createNumberColumn("share", "Share", formatPercent),
    ...(showsRules ? [
      createNumberColumn("expected", "Usual share", formatPercent, { isDetail: hasGaps }),
      createNumberColumn("likelier", "Times as likely", formatRounded),
      hasField("expected_count") && createNumberColumn("lift", `Lift against all ${units}`, formatRounded, { isDetail, getValue: (row) => divide(row.share, row.base) }),
    ] : []),
  ];
  return [
    showsRules && createSideColumn("left", capitalize(`${units} ${words.preposition}`)),
    createSideColumn("right", capitalize(showsRules ? `${words.outcome} ${words.timing}`.trim() : `${units} that ${words.verb}`)),
    groupNames.length > 0 && createTextColumn("group", isOneRowPerRule() ? "Strongest in" : "Group", (row) => groupNames[row.group]),
    hasField("rank") && createNumberColumn("rank", "Rank", formatInteger),
    ...evidenceColumns,
    hasField("customer_count") && createNumberColumn("customer_count", "Customers", formatInteger),
    hasField("value") && createNumberColumn("value", `Total of ${report.valueName}${inGroup}`, formatRounded),
    hasField("base_value") && createNumberColumn("base_value", `Total in ${words.reference}`, formatRounded),
    hasField("extra_value") && createNumberColumn("extra_value", "Extra from the second side", formatRounded, { isDetail: hasGaps, getValue: (row) => (row.value == null ? null : row.extra_value) }),
    hasField("is_significant") && createFlagColumn("chance", "Beats chance", (row) => row.is_significant),
    hasGaps && GAP_COLUMN,
  ].filter(Boolean);
}

function describeColumns() {
  const rules = !isComparison && getKind() !== "patterns";
  return [
    `A share is of the ${units}${inGroup} with the first side, or of all ${units}${inGroup} where there is none.`,
    isSequential && `Items joined by + come at the same time, and → leads to the next step (${words.timing}).`,
    rules && `The usual share is what is expected for ${words.reference}${inGroup}.`,
    hasField("customer_count") && `A ${words.unit} without a known customer counts as one customer.`,
    hasField("value") && `A total is over the row's own items, in the ${units} that ${words.verb} them all. Rows overlap, so totals must not be added.`,
    hasField("extra_value") && "The extra is what the second side brings beyond its usual share: a link, not proof of a cause.",
    isOneRowPerRule() && "A rule that was found in several groups is one row, with the numbers of the group named under “Strongest in”.",
    hasGaps && "A gap sets the share in the group that differs most clearly against all other groups. Sorting by it puts the real gaps first.",
    (hasGaps || isComparison) && "▲ and ▼ mark a share that is higher or lower by more than luck.",
  ].filter(Boolean).join(" ");
}

// Returns the row as a sentence, two bars and a line of evidence.
function renderDescription(row) {
  const renderSide = (side) => joinSide(side, (id) => createItemLink(id), " and ", ", then ");
  const isRule = row.left.length > 0;
  const sentence = createElement("p", {},
    groupNames.length ? createElement("span", { className: "group" }, isComparison ? renderDirection(row) : "", groupNames[row.group]) : "",
    `Of ${formatCount(row.antecedent_count, words.unit)}`, ...(isRule ? [` ${words.preposition} `, ...renderSide(row.left)] : []),
    `, ${formatInteger(row.count)} (${formatPercent(row.share ?? 0)}) ${isRule ? words.outcome : words.verb} `, ...renderSide(row.right),
    isRule && words.timing ? ` ${words.timing}.` : ".");
  if (!isRule && !isComparison) return [sentence];
  const evidence = isComparison
    ? [`Against ${formatRatio(row.base_count, row.base_total)} (${formatPercent(row.base ?? 0)}) in ${words.reference}.`]
    : [`${formatRounded(row.likelier)} times as likely as for ${words.reference}${inGroup} (${formatPercent(row.expected)}).`];
  if (row.customer_count) evidence.push(`From ${formatCount(row.customer_count, "customer")}.`);
  if (row.value) evidence.push(`Together worth ${formatRounded(row.value)} (${report.valueName})${row.extra_value > 0 ? `; the second side brings ${formatRounded(row.extra_value)} more than usual` : ""}${isComparison ? `, against ${formatRounded(row.base_value)}` : ""}.`);
  const scale = isComparison ? Math.max(row.share, row.expected) : 1;
  const createBar = (share, className) => createElement("div", { className, style: `width: ${(100 * share) / scale}%` });
  const bars = createElement("div", { ariaHidden: "true" }, createBar(row.share, "bar"), createBar(row.expected, "bar base"));
  return [sentence, bars, createElement("p", { className: "muted" }, evidence.join(" "))];
}
