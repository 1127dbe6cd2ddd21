// The pieces of a report that Chart.js draws.

const SPACE_TITLES = {
  heap: "Heap", metaspace: "Metaspace", direct: "Direct buffers", native: "Native memory", stacks: "Thread stacks",
  ram: "All memory",
};
const SPACE_OF_AREA = { threads: "stacks", stack: "stacks" };
const STEPPED = ["metaspace", "direct", "native"]; // these change only at the moments that are sampled
const LEAST_SCALE = 1 << 20; // so that a few bytes do not look like a mountain
const SERIES_COLOURS = ["#3b7ddd", "#e08a1e", "#2f9e66", "#d1508f", "#8a6be0", "#22a3b8", "#a08b2a", "#7d8794"];

/** Read at each drawing, so that a chart follows a change between light and dark. */
const colour = (name, alpha = "") => () => getComputedStyle(document.body).getPropertyValue(name).trim() + alpha;

function chart(selector, config) {
  const canvas = element("canvas");
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", config.label);
  // Chart.js measures its parent, which has to be in the page by then.
  queueMicrotask(() => new Chart(canvas, config));
  return element(selector, canvas);
}

function useTheme() {
  Object.assign(Chart.defaults, {
    animation: false, maintainAspectRatio: false, color: colour("--quiet")(), borderColor: colour("--line", "90")(),
  });
  Chart.defaults.font.family = "system-ui, sans-serif";
  Object.assign(Chart.defaults.plugins.legend.labels, { boxWidth: 10, boxHeight: 10 });
  for (const each of Object.values(Chart.instances)) each.update();
}

/** An axis of sizes, whose ticks fall on powers of two. */
function bytesAxis(most) {
  const stepSize = 2 ** Math.ceil(Math.log2(Math.max(most, 1024) / 5));
  const callback = value => formatBytes(value).replace(".0", "");
  return { beginAtZero: true, suggestedMax: most * 1.02, ticks: { stepSize, callback } };
}

const largest = values => values.reduce((most, value) => Math.max(most, value), 0);

/** One space over the run. `choose` is given a collection that the reader clicks. */
function spaceChart(timeline, space, shortage, isMain, choose) {
  // The JDK's own start is left out, unless the shortage came in it.
  const start = shortage?.ticks < timeline.start ? 0 : timeline.start, index = timeline.spaces.indexOf(space);
  const collections = timeline.collections.filter(each => each.before.ticks >= start);
  const moments = [...timeline.moments, ...collections.flatMap(each => [each.before, each.after])]
    .filter(moment => moment.ticks >= start).sort((a, b) => a.order - b.order);
  const point = moment => ({ x: moment.ticks, y: moment.used[index] });
  const peak = largest([timeline.peaks[space] ?? 0, ...moments.map(moment => moment.used[index])]);
  const limit = (shortage ?? moments.at(-1)).limit[index];
  const line = { showLine: true, pointRadius: 0, pointStyle: "line", borderWidth: 1.5 };
  const marks = (kind, style) => ({
    label: `${kind} collection`, ...style,
    data: collections.filter(each => each.kind === kind).map(each => ({ ...point(each.after), collection: each })),
  });
  const datasets = [
    { label: "shortage", data: shortage ? [point(shortage)] : [], pointStyle: "crossRot", pointRadius: 9,
      pointHoverRadius: 10, borderWidth: 3, borderColor: colour("--bad"), backgroundColor: colour("--bad") },
    (isMain || space === "heap") && marks("full", { pointStyle: "rectRot", pointRadius: 4,
      backgroundColor: colour("--own-edge") }),
    (isMain || space === "heap") && marks("minor", { pointRadius: 2, backgroundColor: colour("--good") }),
    // A limit that is far away would flatten the line. The title still gives it.
    { label: "limit", ...line, borderDash: [5, 4], stepped: true, borderColor: colour("--bad"),
      data: moments.filter(moment => moment.limit[index] && (shortage || moment.limit[index] < 8 * peak))
        .map(moment => ({ x: moment.ticks, y: moment.limit[index] })) },
    { label: "taken", ...line, data: moments.map(point), fill: true,
      stepped: STEPPED.includes(space), borderColor: colour("--main"),
      backgroundColor: colour("--main", "30") },
  ].filter(dataset => dataset && dataset.data.length);
  const title = `${SPACE_TITLES[space]}: ${formatBytes(peak)}${limit ? " of " + formatBytes(limit) : ""}`;
  const compact = ticks => ticks.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 4 });
  return element("div", element("h3", title), chart(isMain ? "div.chart.tall" : "div.chart", {
    type: "scatter", label: title, data: { datasets: datasets.map(dataset => ({ clip: false, ...dataset })) },
    options: {
      interaction: { mode: "nearest", intersect: false },
      onClick: (_, hits) => hits.map(hit => hit.element.$context.raw.collection).filter(Boolean).forEach(choose),
      scales: {
        x: { min: start, max: largest(moments.map(moment => moment.ticks)), grid: { display: false },
          ticks: { maxTicksLimit: isMain ? 8 : 4, maxRotation: 0, includeBounds: false, callback: compact } },
        y: bytesAxis(largest([LEAST_SCALE, ...datasets.flatMap(dataset => dataset.data.map(each => each.y))])),
      },
      plugins: {
        legend: { display: isMain, align: "end", reverse: true, labels: { usePointStyle: true } },
        tooltip: { callbacks: {
          label: ({ dataset, raw }) => `${dataset.label}: ${formatBytes(raw.y)} at tick ${formatCount(raw.x)}`,
        } },
      },
    },
  }));
}

/** The generations before and after one collection. Returns its element and a way to choose another. */
function collectionChart({ collections, generations }, first) {
  const describe = each => `#${formatCount(each.number)} ${each.kind} (${each.cause}): ` +
    `${formatBytes(each.before.used[0])} → ${formatBytes(each.after.used[0])}`;
  const select = element("select", collections.map(each => element("option", describe(each))));
  select.setAttribute("aria-label", "Collection");
  const bars = (label, backgroundColor) => ({ label, backgroundColor, data: [] });
  const data = {
    labels: generations,
    datasets: [bars("before", colour("--main", "70")), bars("after", colour("--main")), bars("size", colour("--line"))],
  };
  const most = largest(collections.flatMap(each => each.after.generations.flat()));
  const view = chart("div.chart.tall", {
    type: "bar", label: "The generations before and after a collection", data,
    options: {
      indexAxis: "y", scales: { x: bytesAxis(most), y: { grid: { display: false } } },
      plugins: {
        legend: { align: "end" },
        tooltip: { callbacks: { label: ({ dataset, raw }) => `${dataset.label}: ${formatBytes(raw)}` } },
      },
    },
  });
  const choose = collection => {
    select.selectedIndex = collections.indexOf(collection);
    const [before, after, size] = data.datasets;
    before.data = collection.before.generations.map(([used]) => used);
    after.data = collection.after.generations.map(([used]) => used);
    size.data = collection.after.generations.map(([, committed]) => committed);
    Chart.getChart(view.firstChild)?.update();
  };
  select.onchange = () => choose(collections[select.selectedIndex]);
  choose(first);
  return [element("div.stack", select, view), choose];
}

/** What a script gave to moonjar.plot. */
function plotChart({ title, x, labels, numeric, series, unit }) {
  const datasets = series.map(({ name, values }, j) => ({
    label: name, borderColor: SERIES_COLOURS[j], backgroundColor: SERIES_COLOURS[j],
    showLine: true, borderWidth: 1.5, pointRadius: labels.length > 100 ? 0 : 3,
    data: labels.map((label, i) => ({ x: numeric ? label : String(label), y: values[i] }))
      .filter(each => each.y !== false).sort((a, b) => numeric ? a.x - b.x : 0),
  }));
  const y = unit === "bytes" ? bytesAxis(largest(series.flatMap(each => each.values)))
    : { beginAtZero: true, title: { display: Boolean(unit), text: unit } };
  return card(title, null, chart("div.chart.tall", {
    type: numeric ? "scatter" : "bar", label: title, data: { labels: numeric ? [] : labels.map(String), datasets },
    options: { scales: { x: { title: { display: true, text: x } }, y }, plugins: { legend: { align: "end" } } },
  }));
}
