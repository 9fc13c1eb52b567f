// The view state: filters and sort order. It is stored in the URL fragment, so a view can be reloaded and shared.
// A control's `name` is its key in the fragment. Items and groups are stored by name, which stays valid
// when the report is regenerated.
const controls = [...document.querySelectorAll("main [name]")];
const itemIds = new Map(itemNames.map((name, item) => [name, item]));
// Removes case and accents, for searching.
const normalizeText = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const searchableNames = itemNames.map(normalizeText);
let view = new URLSearchParams();

const getSelectedItem = () => itemIds.get(view.get("item"));
const getExcludedItems = () => new Set(view.getAll("without").map((name) => itemIds.get(name)));
const getSide = () => ({ left: "left", right: "right" })[view.get("side")] ?? (isLookup ? "left" : "items");
const getKind = () => view.get("kind") ?? (!isSequential ? null : report.totals.rules ? "rules" : "patterns");
const getNoun = () => (getKind() === "patterns" ? words.pattern : words.rule);
const isOfKind = (row, kind) => kind !== (row.left.length ? "patterns" : "rules");

// Returns the rows that pass the filters. An unknown item or group matches no row.
function filterRows() {
  const [item, side, kind, excludedItems] = [getSelectedItem(), getSide(), getKind(), getExcludedItems()];
  const group = groupNames.indexOf(view.get("group"));
  const [minShare, minLikelier] = [view.get("confidence") / 100 - 1e-12, Number(view.get("lift"))];
  const [wantsCategories, sign] = [view.get("level") === "categories", view.get("way") === "higher" ? 1 : -1];
  // All words of a phrase must occur in the name of one item.
  const phrases = normalizeText(view.get("search") ?? "").split(/[,+→]/).filter((phrase) => phrase.trim()).map((phrase) => {
    const terms = phrase.split(/\s+/);
    return searchableNames.map((name) => terms.every((term) => name.includes(term)));
  });
  const predicates = Object.entries({
    item: (row) => row[side].includes(item),
    without: (row) => !row.items.some((id) => excludedItems.has(id)),
    search: (row) => phrases.every((matches) => row.items.some((id) => matches[id])),
    group: (row) => row.group === group,
    level: (row) => row.items.every((id) => categories.has(id) === wantsCategories),
    confidence: (row) => row.share >= minShare,
    lift: (row) => row.likelier >= minLikelier,
    way: (row) => row.points * sign > 0,
    significant: (row) => row.is_significant,
    differs: (row) => getLargestGap(row)?.is_significant,
  }).filter(([key]) => view.has(key)).map(([, predicate]) => predicate);
  return allRows.filter((row) => isOfKind(row, kind) && predicates.every((predicate) => predicate(row)));
}

// Says what the view lacks: names that the page does not have, and rows beyond its limit.
function describeMissingRows() {
  const [item, side, kind] = [getSelectedItem(), getSide(), getKind()];
  if (view.has("item") && item === undefined) return `This report has no result for “${view.get("item")}”.`;
  if (view.has("group") && !groupNames.includes(view.get("group"))) return `This page has no row for the group “${view.get("group")}”.`;
  const total = (kind === "patterns" ? 0 : report.totals.rules) + (kind === "rules" ? 0 : report.totals.patterns);
  const rows = allRows.filter((row) => isOfKind(row, kind));
  if (rows.length === total) return "";
  const advice = "The rest are in the full result, which the analyst can export.";
  if (item === undefined) return `This page holds ${formatInteger(rows.length)} of ${formatCount(total, getNoun())}, with the best of every item, so more may match. ${advice}`;
  // The roles of row_items.sql. An item on both sides of a sequence rule counts on each.
  const roles = [side !== "right" && kind !== "patterns", side !== "left" && kind !== "patterns", side !== "left" && kind !== "rules"];
  const itemTotal = report.itemRowCounts[item].reduce((sum, count, role) => sum + count * roles[role], 0);
  const held = rows.reduce((sum, row) => sum + (roles[0] && row.left.includes(item)) + (side !== "left" && row.right.includes(item)), 0);
  if (held === itemTotal) return "";
  const counts = isSequential && side === "items" ? `only some ${getNoun()}s` : `${formatInteger(held)} of the ${formatCount(itemTotal, getNoun())}`;
  return `This page holds ${counts} with ${itemNames[item]}. ${advice}`;
}

function updateView(mutateView) {
  mutateView();
  if (view.has("item") && view.has("without", view.get("item"))) view.delete("item");
  if (!view.has("item")) view.delete("side");
  renderPage();
  // An empty fragment is removed: a trailing # breaks the gradient URL of Vega's legend.
  history.replaceState(null, "", view.size ? `#${view}` : location.href.split("#")[0]);
}
const setViewParameter = (key, value) => updateView(() => (value ? view.set(key, value) : view.delete(key)));
const excludeItem = (name) => updateView(() => view.has("without", name) || view.append("without", name));

function syncControls() {
  for (const control of controls) {
    const value = view.get(control.name) ?? "";
    if (control.type === "checkbox") control.checked = Boolean(value);
    else if (control.value !== value) control.value = value; // assigning an equal value resets a partly typed number
  }
  getElement("side").disabled = getElement("exclude").hidden = getSelectedItem() === undefined;
  getElement("clear").hidden = !view.size;
}

// Scrolls to the match count and focuses it, so that the effect of a filter is visible.
function focusResultsBar() {
  const resultsBar = getElement("results-bar");
  const { top } = resultsBar.getBoundingClientRect();
  if (top < 0 || top > 0.5 * innerHeight) resultsBar.scrollIntoView();
  resultsBar.focus({ preventScroll: true });
}

// A link, unlike a button, wraps inside a sentence.
function createItemLink(item, properties) {
  const isSelected = item === getSelectedItem();
  const onclick = (event) => {
    event.preventDefault();
    getElement("details").close();
    setViewParameter("item", isSelected ? "" : itemNames[item]);
    focusResultsBar();
  };
  const href = `#${new URLSearchParams({ item: itemNames[item] })}`;
  return createElement("a", { href, onclick, className: "item", ariaCurrent: String(isSelected), ...properties }, itemNames[item]);
}

const FILTER_LABELS = {
  search: "named “$”", item: "with $", side: "on the $", without: "without $", group: "in $", level: "only $", kind: "only $",
  confidence: "share from $%", lift: "from $ times as likely", way: "$ in the group", best: "one row per set of items",
  significant: "beats chance", differs: "groups really differ", each: "a row for each group",
};

// One button per active filter. A click removes the filter.
const createFilterChips = () => [...view].filter(([key]) => Object.hasOwn(FILTER_LABELS, key)).map(([key, value]) => {
  const removeFilter = () => {
    updateView(() => view.delete(key, value));
    focusResultsBar();
  };
  return createButton(FILTER_LABELS[key].replace("$", () => value), removeFilter, { className: "chip", title: "Take this filter off" });
});
