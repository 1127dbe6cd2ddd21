// The pieces of a report that are plain HTML. All text enters the page through `element`, and so stays text.

/** Makes an element from "tag.class.class". Children that are false or missing are left out. */
function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.className = classes.join(" ");
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

function button(selector, onclick, ...children) {
  return Object.assign(element("button" + selector, ...children), { onclick, disabled: !onclick });
}

function card(title, note, ...children) {
  const heading = (title || note) && element("div", title && element("h2", title), note && element("p.quiet", note));
  return element("section.card", heading, ...children);
}

/** A section that is drawn when it is first opened. */
function folded(summary, draw) {
  const details = element("details", element("summary", summary));
  details.addEventListener("toggle", () => details.append(draw()), { once: true });
  return details;
}

function formatBytes(bytes) {
  let power = 0;
  while (power < 4 && Math.abs(bytes) >= 1023.95 * 1024 ** power) power++;
  return power ? `${(bytes / 1024 ** power).toFixed(1)} ${"KMGT"[power - 1]}B` : `${Math.round(bytes)} B`;
}

function formatCount(count) {
  return count.toLocaleString("en");
}

function table({ title, note, heading, rows }) {
  const isAmount = (rows[0] ?? []).map((_, j) => rows.every(row => /^([-+]?\d[\d.,]* ?[\w%]{0,2})?$/.test(row[j])));
  const line = (tag, cells) =>
    element("tr", cells.map((cell, j) => element(isAmount[j] ? tag + ".amount" : tag, cell)));
  return card(title, note,
    element("div.scroll", element("table", heading && line("th", heading), rows.map(row => line("td", row)))));
}

/** A chain of references from a root, each with the class that it leads to. */
function path(steps) {
  return element("ol.path", steps.map(({ name, detail, origin }) =>
    element("li", element(`div.${origin}`, element("code", name), element("small", detail)))));
}

// A tree's node has a name, bytes (its children's included), and perhaps a detail, an origin and children.

/** Shows one node of a tree at a time, under the trail that led to it. `draw` gets the node and a way to go down. */
function explorer(root, draw) {
  const view = element("div.stack");
  const show = trail => view.replaceChildren(
    element("nav.trail", trail.length > 1 &&
      trail.map((node, i) => button("", () => show(trail.slice(0, i + 1)), node.name))),
    draw(trail.at(-1), node => node === trail.at(-1) || show([...trail, node])));
  show([root]);
  return view;
}

function flameGraph(root) {
  return explorer(root, (top, enter) => {
    const draw = (node, parent) => {
      const label = `${node.name} (${formatBytes(node.bytes)})`;
      const wide = (node.children ?? []).filter(child => child.bytes >= top.bytes / 150);
      const box = element("div.flame",
        Object.assign(button(`.${node.origin ?? "jdk"}`, () => enter(node), label), { title: label }),
        element("div", wide.map(child => draw(child, node))));
      box.style.width = `${100 * node.bytes / parent.bytes}%`;
      return box;
    };
    return draw(top, top);
  });
}

/** Rows of sizes. A row that has much of the whole is open already, so the main line of descent shows at once. */
function sizeTree(root) {
  return explorer(root, (top, enter) => {
    const rows = (parent, depth) => (parent.children ?? []).flatMap((node, i) => {
      if (depth > 0 && i > 0 && node.bytes < top.bytes / 50) return [];
      const row = button(".branch", node.children && (() => enter(node)),
        element("b", formatBytes(node.bytes)),
        element("span", element("code", node.name), " ", element("span.quiet", node.detail)),
        node.children && "›");
      row.style.cssText = `--share: ${100 * node.bytes / top.bytes}%; --depth: ${depth}`;
      return [row, ...node.bytes > top.bytes / 3 ? rows(node, depth + 1) : []];
    });
    return element("div", rows(top, 0));
  });
}
