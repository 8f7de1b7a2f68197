// Draws a figure, and redraws it in place. st.plotly_chart rebuilds on each change, which blanks under a drag.
const SLIDE = { width: 1240, height: 697 };

function plotly() {
  window.whatMattersPlotly ??= new Promise((loaded, failed) => {
    const script = Object.assign(document.createElement("script"), { src: "plotly.min.js", onerror: failed });
    script.onload = () => loaded(window.Plotly);
    document.head.append(script);
    document.addEventListener("click", save);
    // A change of theme gives the app another class, and does not rerun the page.
    const redraw = () => document.querySelectorAll(".wm-chart").forEach(draw);
    new MutationObserver(redraw).observe(document.querySelector(".stApp"), { attributeFilter: ["class"] });
  });
  return window.whatMattersPlotly;
}

// The browser makes the pictures, so saving needs nothing on the server. They are light, as slides and paper are.
function save(event) {
  const button = event.target.closest("button[data-save]");
  const frame = button?.closest('[class*="st-key-chart-"]')?.querySelector(".wm-chart");
  if (!frame?.firstChild.layout) return;
  const { width, height } = frame.firstChild.layout;
  const scale = button.dataset.save === "png" ? Math.min(Math.max(3, 2400 / width), 16000 / height) : 1;
  const options = { format: button.dataset.save, filename: button.dataset.name, width, height, scale };
  window.Plotly.downloadImage(JSON.parse(frame.wanted.figure), options);
}

function recoloured(value, colours, key = "") {
  if (Array.isArray(value)) return value.map((item) => recoloured(item, colours, key));
  if (value && typeof value === "object")
    return Object.fromEntries(Object.entries(value).map(([inner, item]) => [inner, recoloured(item, colours, inner)]));
  return (key.includes("color") && colours[value]) || value;
}

// A chart with too little room is drawn at its least width and shrunk whole, so that nothing is cut.
function size({ wanted, clientWidth }) {
  if (wanted.slide) return { ...SLIDE, scale: clientWidth / SLIDE.width };
  const width = Math.max(clientWidth, wanted.leastWidth);
  return { width, height: wanted.height, scale: clientWidth / width || 1 };
}

function build(parent) {
  const frame = Object.assign(document.createElement("div"), { className: "wm-chart", role: "figure" });
  frame.append(document.createElement("div"));
  parent.append(frame);
  new ResizeObserver(() => requestAnimationFrame(() => draw(frame))).observe(frame);
  return frame;
}

function place(frame) {
  const { width, height, scale } = size(frame);
  frame.style.height = `${height * scale}px`;
  Object.assign(frame.firstChild.style, { width: `${width}px`, transform: scale === 1 ? "" : `scale(${scale})` });
  return { width, height };
}

async function draw(frame) {
  const Plotly = await plotly();
  if (!frame.clientWidth) return;
  const { figure, slide, inTheDark } = frame.wanted;
  const { width, height } = place(frame);
  const dark = getComputedStyle(frame).colorScheme === "dark";
  const state = `${width} ${height} ${dark} ${figure}`;
  if (frame.drawn === state) return;
  frame.drawn = state;
  const { data, layout } = dark ? recoloured(JSON.parse(figure), inTheDark) : JSON.parse(figure);
  Plotly.react(frame.firstChild, data, { ...layout, width, height }, { displayModeBar: false, staticPlot: slide });
}

export default function ({ parentElement, data }) {
  const frame = parentElement.querySelector(".wm-chart") ?? build(parentElement);
  frame.wanted = data;
  frame.ariaLabel = data.title;
  place(frame);
  // Charts below the fold wait until those in view have been painted.
  if (frame.getBoundingClientRect().top < window.innerHeight) draw(frame);
  else setTimeout(() => draw(frame), 120);
}
