// Lays a report out. report/init.lua writes its data: the command, and a list of runs, specs, tables and plots.

function holder({ title, paths, verb, site }, _, all) {
  return element("div.holder",
    all.length > 1 && element("p.quiet", element("b", title),
      site && [`, ${verb} at `, element("code", site)], paths[0] && ", held by:"),
    paths.map(path));
}

/** A verdict opens with a line that names the area, and then a few sentences that give the cause. */
const summaryOf = run => run.verdict.split("\n\n")[0].split("\n");

function verdictCard(run) {
  const { ending, shortage, holders, verdict } = run, [headline, ...sentences] = summaryOf(run);
  return element(`section.card.verdict${shortage ? ".short" : ""}`,
    element("div", element("h1", headline), sentences.map(sentence => element("p.cause", sentence))),
    holders.map(holder),
    element("p.quiet", verdict.split("\n\n")[1]?.split("\n")[0], ending && `. ${ending}`),
    Object.assign(folded("The whole verdict", () => element("pre", verdict)),
      { open: Boolean(shortage) && !holders.some(each => each.paths.length) }));
}

function timelineCards({ timeline, shortage, focus }) {
  const { collections, minor, full, spaces, moments } = timeline;
  const end = shortage?.moment.order ?? Infinity;
  const [generations, choose] = collections.length
    ? collectionChart(timeline, collections.findLast(each => each.after.order < end) ?? collections[0]) : [];
  const main = SPACE_OF_AREA[focus] ?? focus;
  const others = spaces.filter((space, i) => space !== main && moments.some(moment => moment.used[i]));
  const counts = `Collections: ${formatCount(minor)} minor and ${formatCount(full)} full`;
  const thinned = collections.length < minor + full ? `, of which ${collections.length} are shown` : "";
  return [
    card("Memory over time", `${counts}${thinned}. Each title gives the peak. Time is in ticks of work.`,
      spaceChart(timeline, main, shortage?.moment, true, choose),
      element("div.grid", others.map(space => spaceChart(timeline, space, null, false, choose)))),
    generations && card("One collection", "Choose it here, or click its mark above.", generations),
  ];
}

function runView(run) {
  const [overTime, oneCollection] = timelineCards(run);
  return element("div.stack",
    verdictCard(run),
    overTime,
    run.flames.map(({ title, tree }) =>
      card(title, "Callers are above, as far as the program's own code, which is amber. Click to zoom.",
        flameGraph(tree))),
    run.retained.children && card("What retains the heap",
      "Retained sizes: what would go if these objects did. Click to go down.", sizeTree(run.retained)),
    run.tables.map(table),
    oneCollection,
    run.output.map(({ title, text }) => card(title, null, element("pre.scroll", text))),
    table({ title: "To repeat this run", rows: run.repeat }));
}

function caseView({ name, file, line, status, message }) {
  return card(null, null,
    element("div", element(`h2.${status}`, name), element("p.quiet", line ? `${file}:${line}` : file)),
    element("pre", message));
}

/** The first section is the one that says most: a spec that failed, or else a run that was short of memory. */
function layOut({ command, version, problem, sections, omitted }) {
  const cases = sections.filter(section => section.kind === "case");
  const isFine = ({ status }) => status === "success" || status === "pending";
  const failed = cases.filter(each => !isFine(each)), runs = sections.filter(section => section.kind === "run");
  const lead = runs.find(run => run.shortage) ?? runs[0];
  const isEarly = ({ kind }) => (kind === "case" || kind === "run") === (cases.length > 0);
  const draw = {
    table, plot: plotChart, case: each => !isFine(each) && caseView(each),
    run: run => run === lead ? cases.length && runView(run)
      : card(null, null, folded(`${run.name}: ${summaryOf(run).slice(0, 2).join(" ")}`, () => runView(run))),
  };
  document.title = `${cases.length ? "Specs" : lead ? summaryOf(lead)[0] : command} - moonjar`;
  document.querySelector("main").replaceWith(element("main",
    element("p.quiet", element("code", command)),
    cases.length && element(`h1.${failed.length ? "failure" : "success"}`,
      `${failed.length} of ${cases.length} specs failed`),
    problem && card("The script failed", null, element("pre.failure", problem)),
    !cases.length && lead && runView(lead),
    [...sections.filter(isEarly), ...sections.filter(each => !isEarly(each))].map(each => draw[each.kind](each)),
    cases.length && table({ title: "All specs", rows: cases.map(each => [each.status, each.name, each.file]) }),
    element("p.quiet", omitted > 0 && `${formatCount(omitted)} more runs are left out. `, `moonjar ${version}`)));
}

useTheme();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", useTheme);
layOut(JSON.parse(document.getElementById("data").textContent));
