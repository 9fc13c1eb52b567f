// The entry point. `renderPage` updates every section from the view state.
let matchingRows = [];

// Vega renders asynchronously, and after a pause in typing. Superseded requests are skipped.
let chartQueue = Promise.resolve();
let latestRequestId = 0;
let renderedWidth = 0;
function scheduleCharts() {
  const requestId = ++latestRequestId;
  document.body.ariaBusy = "true";
  setTimeout(() => (chartQueue = chartQueue.then(async () => {
    if (requestId !== latestRequestId) return;
    await renderScatter(matchingRows);
    if (renderedWidth !== (renderedWidth = document.body.clientWidth)) await renderHistogram();
    if (requestId === latestRequestId) document.body.ariaBusy = "false";
  })), requestId > 1 ? 150 : 0);
}

function renderPage() {
  let rows = filterRows();
  const headlines = selectHeadlines(rows);
  // The rows of the cards lead the table, except in a lookup, which keeps each item's ranks in order.
  if (!isLookup) rows = [...headlines, ...rows.filter((row) => !headlines.includes(row))];
  const groupRowCount = rows.length;
  if (isOneRowPerRule()) rows = deduplicateBy(rows, (row) => row.patternKey);
  const groupNote = rows.length < groupRowCount ? ` (${formatInteger(groupRowCount)} with a row for each group)` : "";
  if (view.has("best")) rows = deduplicateBy(rows, (row) => `${isOneRowPerRule() || row.group} ${row.items.toSorted()}`);
  matchingRows = sortRows(rows);

  const status = `${formatCount(rows.length, getNoun())} ${rows.length === 1 ? "matches" : "match"}${view.has("best") ? "" : groupNote}.`;
  getElement("missing").textContent = describeMissingRows();
  getElement("status").textContent = rows.length ? status : `No ${getNoun()} on this page matches.`;
  getElement("active-filters").replaceChildren(...createFilterChips());
  getElement("copy-status").textContent = "";
  getElement("cards").replaceChildren(...headlines.map((row) => createElement("li", {}, ...renderDescription(row))));
  getElement("headlines").hidden = !headlines.length;
  getElement("legend").textContent = describeColumns();
  syncControls();
  renderTable(matchingRows);
  renderNetwork(rows);
  renderFrequencies();
  scheduleCharts();
}

function loadViewFromUrl() {
  view = new URLSearchParams(location.hash.slice(1));
  renderPage();
  if (view.size) focusResultsBar();
}

for (const [id, names] of [["item", itemNames], ["group", groupNames]]) {
  for (const name of names.toSorted(compareText)) getElement(id).append(new Option(name, name));
}
for (const control of controls) control.oninput = () => setViewParameter(control.name, control.type === "checkbox" ? control.checked && "yes" : control.value);
getElement("filters").onsubmit = (event) => event.preventDefault();
getElement("clear").onclick = () => updateView(() => (view = new URLSearchParams()));
getElement("exclude").onclick = () => {
  excludeItem(view.get("item"));
  focusResultsBar();
};
getElement("download").onclick = () => downloadCsv(matchingRows);
getElement("copy").onclick = () => copyToClipboard(formatDelimited(matchingRows, "\t"), formatCount(matchingRows.length, getNoun()));
getElement("link").onclick = () => copyToClipboard(location.href, "the address of this view");
getElement("close").onclick = () => getElement("details").close();
window.onhashchange = loadViewFromUrl;
window.onresize = () => renderedWidth === document.body.clientWidth || scheduleCharts();
loadViewFromUrl();
