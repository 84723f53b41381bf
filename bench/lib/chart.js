// An SVG chart with a group of bars for each workload. Each group has its own linear scale.
const WIDTH = 760;
const [BARS_LEFT, BARS_WIDTH] = [100, 560];
const [TITLE_HEIGHT, BAR_PITCH, GROUP_GAP] = [26, 20, 10];
const [OURS, THEIRS] = ["#2563eb", "#9ca3af"];

function drawBar({ name, value, label }, largest, y) {
  const width = Math.max(1, Math.round((BARS_WIDTH * value) / largest));
  const fill = name === "fanwire" ? OURS : THEIRS;
  return [
    `<text x="${BARS_LEFT - 8}" y="${y + 12}" text-anchor="end">${name}</text>`,
    `<rect x="${BARS_LEFT}" y="${y}" width="${width}" height="15" rx="2" fill="${fill}"/>`,
    `<text x="${BARS_LEFT + width + 6}" y="${y + 12}">${label}</text>`,
  ];
}

/**
 * @param {string} caption
 * @param {{title: string, bars: {name: string, value: number, label: string}[]}[]} groups
 */
export function drawChart(caption, groups) {
  const parts = [`<text x="16" y="24" fill="#4b5563">${caption}</text>`];
  let y = 36;
  for (const { title, bars } of groups) {
    parts.push(`<text x="16" y="${y + 17}" font-weight="600">${title.replaceAll("`", "")}</text>`);
    y += TITLE_HEIGHT;
    const largest = Math.max(...bars.map(({ value }) => value));
    parts.push(...bars.flatMap((bar, index) => drawBar(bar, largest, y + index * BAR_PITCH)));
    y += bars.length * BAR_PITCH + GROUP_GAP;
  }
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${y}" viewBox="0 0 ${WIDTH} ${y}" role="img" font-family="system-ui, sans-serif" font-size="13" fill="#111827">`,
    `<title>${caption}</title>`,
    `<rect width="100%" height="100%" fill="#fff"/>`,
    ...parts,
    "</svg>",
  ].join("\n");
}
