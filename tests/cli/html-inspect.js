// Shows `report`, a page's source, in a frame `width` pixels wide, and then replaces the body
// with JSON about what the browser made of it.

function inspect(view) {
  const page = view.document;
  const all = (selector, root = page) => [...root.querySelectorAll(selector)];
  all("details").forEach((part) => (part.open = true));

  const middle = (element) => {
    const box = element.getBoundingClientRect();
    return box.left + box.width / 2;
  };
  const drawn = (shape) => shape.getBoundingClientRect().width > 0;
  const section = (part) => ({
    text: part.textContent,
    charts: all("svg.chart, svg.row", part).filter(drawn).length,
    dots: all(".dots", part).flatMap((path) => path.getAttribute("d").match(/M/g)).length,
    traces: all(".trace", part).filter(drawn).length,
  });
  // Reads an effect as a person would: from where its point lies between the axis's labels.
  const readOff = (point) => {
    const labels = all("tfoot text", point.closest("table"));
    const [first, last] = [labels[0], labels.at(-1)];
    const [low, high] = [first, last].map((label) => parseFloat(label.textContent));
    return low + ((high - low) * (middle(point) - middle(first))) / (middle(last) - middle(first));
  };

  return {
    title: page.title,
    sections: Object.fromEntries(all("section").map((part) => [part.id, section(part)])),
    effects: all("#effects circle").map(readOff),
    elements: [...new Set(all("*").map((element) => element.localName))],
    attributes: [...new Set(all("*").flatMap((element) => element.getAttributeNames()))],
    deadLinks: all("[href]").filter(
      (link) => !page.getElementById(link.getAttribute("href").slice(1)),
    ).length,
    fetched: view.performance.getEntriesByType("resource").map((entry) => entry.name),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    colours: ["color", "backgroundColor"].map((name) =>
      Number(view.getComputedStyle(page.body)[name].match(/\d+/)[0]),
    ),
  };
}

const frame = document.createElement("iframe");
frame.style = `width: ${width}px; height: 800px; border: 0`;
// Without its policy, which would hide any attempt to fetch something.
frame.srcdoc = report.replace(/<meta http-equiv="Content-Security-Policy"[^>]*>/, "");
frame.onload = () => {
  const facts = JSON.stringify(inspect(frame.contentWindow));
  const safe = facts.replace(/[<>&\u00a0]/g, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);
  document.body.textContent = `\nFACTS ${safe}\n`;
};
document.body.append(frame);
