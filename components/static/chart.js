// Draws a figure, and redraws it in place. st.plotly_chart rebuilds on each change, which blanks under a drag.
const SLIDE = { width: 1240, height: 697 };
// Shares of a chart's own size: rows can move this close, and type can get this small.
const LEAST = { rows: 0.78, toFitWindow: 0.8, toFitWidth: 0.58 };

function plotly() {
  window.whatMattersPlotly ??= new Promise((loaded, failed) => {
    const script = Object.assign(document.createElement("script"), { src: "plotly.min.js", onerror: failed });
    script.onload = () => loaded(window.Plotly);
    document.head.append(script);
    document.addEventListener("click", save);
    // A change of theme gives the app another class, and does not rerun the page.
    const redraw = () => document.querySelectorAll(".wm-chart").forEach(draw);
    new MutationObserver(redraw).observe(document.querySelector(".stApp"), { attributeFilter: ["class"] });
    const resized = new ResizeObserver(() => requestAnimationFrame(redraw));
    document.querySelectorAll('[data-testid="stMain"], [data-testid="stMainBlockContainer"]').forEach((part) => resized.observe(part));
  });
  return window.whatMattersPlotly;
}

// The browser makes the pictures, so saving needs nothing on the server. They are light, as slides and paper are.
function save(event) {
  const button = event.target.closest("button[data-save]");
  const frame = button?.closest('[class*="st-key-chart-"]')?.querySelector(".wm-chart");
  if (!frame?.firstChild.layout) return;
  const [{ width }, { height }] = [frame.firstChild.layout, frame.wanted];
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

// A chart with too little width is shrunk whole, so that nothing collides. Past legibility, it scrolls sideways.
function size(frame) {
  const { wanted, clientWidth } = frame;
  if (wanted.slide) return { ...SLIDE, scale: clientWidth / SLIDE.width };
  const leastWidth = Math.min(wanted.leastWidth, Math.max(clientWidth / LEAST.toFitWidth, wanted.crampedWidth));
  const toFitWidth = Math.max(clientWidth / leastWidth, LEAST.toFitWidth);
  const { height, scale } = fittedToWindow(frame, Math.min(toFitWidth, 1));
  return { width: Math.round(Math.max(clientWidth / scale, leastWidth)), height, scale };
}

// A chart that would end a little below the first screen closes up its rows, and then shrinks, to end on it.
function fittedToWindow(frame, scale) {
  const { height, margins } = frame.wanted;
  const top = frame.getBoundingClientRect().top + frame.closest('[data-testid="stMain"]').scrollTop;
  const room = window.innerHeight - Math.round(top) - 2;
  const closest = Math.round(margins + (height - margins) * LEAST.rows);
  if (height * scale <= room || top > window.innerHeight / 2 || room < closest * LEAST.toFitWindow) return { height, scale };
  const fitted = Math.max(closest, Math.floor(room / scale));
  return { height: fitted, scale: Math.min(scale, room / fitted) };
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
  frame.classList.toggle("wm-scrolls", width * scale > frame.clientWidth + 1);
  // The margin takes back the room that a transform leaves behind.
  const shrunk = { transform: scale === 1 ? "" : `scale(${scale})`, marginRight: `${width * (scale - 1)}px` };
  Object.assign(frame.firstChild.style, { width: `${width}px`, ...shrunk });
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
