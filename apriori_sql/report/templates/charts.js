// The charts. Those with item names are HTML, so that long names wrap and take keyboard focus.
const MAX_POINTS = 1000;
const MAX_NODES = 16;
const MAX_EDGES = 20;
const CHART_CONFIG = {
  font: "system-ui, sans-serif",
  view: { stroke: null },
  axis: { labelFontSize: 12, titleFontSize: 12, titleFontWeight: "normal", gridColor: "#eef1f4", domainColor: "#a7b1bc", tickColor: "#a7b1bc" },
  legend: { labelFontSize: 12, titleFontSize: 12, titleFontWeight: "normal" },
};

const chartsById = new Map();
async function renderChart(id, values, spec, onclick) {
  const container = getElement(id);
  chartsById.get(id)?.finalize();
  if (!values.length || !container.clientWidth) return container.replaceChildren(createMutedText("Nothing to show."));
  const frame = { width: container.clientWidth, height: 380, autosize: { type: "fit", contains: "padding" }, config: CHART_CONFIG, data: { values } };
  const chart = await vegaEmbed(container, { ...frame, ...spec }, { actions: false, renderer: "svg" });
  chart.view.addEventListener("click", (_, target) => target?.mark.role === "mark" && onclick?.(target.datum));
  chartsById.set(id, chart);
}

function renderScatter(rows) {
  const values = rows.slice(0, MAX_POINTS).map((row, index) => ({
    index, x: (isComparison ? row.base : row.count) ?? 0, y: row.share ?? 0, likelier: row.likelier,
    name: [row.left, row.right].map(formatSide).filter(Boolean).join(" ⇒ "),
  })).sort((a, b) => a.likelier - b.likelier);
  const hasColor = !isComparison && getKind() !== "patterns";
  getElement("scatter-caption").textContent = `A dot is a ${getNoun()}${rows.length > MAX_POINTS ? `, of the first ${formatInteger(MAX_POINTS)}` : ""}.`;
  return renderChart("scatter", values, {
    mark: { type: "circle", size: 60, opacity: 0.85, color: "#1f6fb2", cursor: "pointer", aria: false },
    encoding: {
      x: { field: "x", type: "quantitative", ...(isComparison
        ? { title: "Share elsewhere", axis: { format: ".1~%" } }
        : { title: capitalize(units), scale: { type: "log", nice: false, padding: 8 }, axis: { format: ",~f", tickCount: 6, labelSeparation: 8 } }) },
      y: { field: "y", type: "quantitative", title: isComparison ? "Share in the group" : "Share", scale: { zero: false }, axis: { format: ".1~%" } },
      ...(hasColor && { color: { field: "likelier", type: "quantitative", title: ["Times as", "likely"], scale: { type: "sqrt", zero: false, range: ["#b5d6ee", "#3d8bc9", "#08264d"] }, legend: { format: ".2~r", gradientLength: 150 } } }),
      tooltip: { field: "name" },
    },
  }, ({ index }) => showDetails(rows[index]));
}

function renderHistogram() {
  const countsBySize = new Map(report.basketSizes);
  const bins = Array.from({ length: Math.max(0, ...countsBySize.keys()) + 1 }, (_, size) =>
    ({ size: size === report.maxHistogramSize ? `${size}+` : `${size}`, count: countsBySize.get(size) ?? 0 })).slice(countsBySize.has(0) ? 0 : 1);
  const tickLabels = bins.map(({ size }) => size).filter((size) => bins.length <= 15 || size === "1" || parseInt(size) % 5 === 0);
  return renderChart("sizes", bins, {
    mark: { type: "bar", color: "#1f6fb2", tooltip: true },
    encoding: {
      x: { field: "size", type: "ordinal", sort: null, title: "Lines", axis: { labelAngle: 0, values: tickLabels } },
      y: { field: "count", type: "quantitative", title: capitalize(units), axis: { tickCount: 6, tickMinStep: 1, format: ",d" } },
    },
  });
}

// An arc diagram: nodes form a vertical list and edges are arcs beside it, so no edge crosses a node or a label.
function renderNetwork(rows) {
  let edges = [];
  for (const { left, right } of rows.filter((row) => row.is_headline).slice(0, MAX_POINTS / 4)) {
    const pairs = left.flatMap((from) => right.map((to) => [from, to].sort())).filter(([from, to]) => from !== to && Math.min(from, to) !== STEP_SEPARATOR);
    const extendedEdges = deduplicateBy([...edges, ...pairs], String);
    if (extendedEdges.length <= MAX_EDGES && new Set(extendedEdges.flat()).size <= MAX_NODES) edges = extendedEdges;
  }
  // Depth-first order keeps the arcs short.
  const items = [];
  const visitNode = (item) => items.includes(item) || (items.push(item) && edges.filter((edge) => edge.includes(item)).flat().forEach(visitNode));
  edges.flat().forEach(visitNode);
  // A node spans two grid rows, so that a grid line runs through its center.
  const nodes = items.map((item, index) => createItemLink(item, { style: `grid-row: ${2 * index + 1} / span 2` }));
  const arcs = edges.map((edge) => {
    const [from, to] = edge.map((item) => items.indexOf(item)).sort((a, b) => a - b);
    return createElement("div", {
      className: "arc", role: "img", ariaLabel: edge.map((item) => itemNames[item]).join(" is linked to "),
      style: `grid-row: ${2 * from + 2} / ${2 * to + 2}; width: ${100 * ((to - from) / MAX_NODES) ** 0.6}%`,
    });
  });
  getElement("network").replaceChildren(...arcs, ...nodes);
  getElement("network").parentNode.hidden = !edges.length;
}

function renderFrequencies() {
  const topItems = report.topItems.filter(([item]) => !getExcludedItems().has(item));
  getElement("frequencies").replaceChildren(...topItems.flatMap(([item, count, isExact]) => {
    const bar = createElement("span", { className: isExact ? "bar" : "bar base", style: `width: ${(70 * count) / topItems[0][1]}%` });
    return [createItemLink(item), createElement("span", {}, bar, createMutedText((isExact ? "" : "≤ ") + formatInteger(count)))];
  }));
}
