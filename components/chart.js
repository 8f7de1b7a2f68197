// Draws a figure, and redraws it in place. st.plotly_chart rebuilds on each change, which blanks under a drag.
function plotly() {
  window.whatMattersPlotly ??= new Promise((loaded, failed) => {
    const script = Object.assign(document.createElement("script"), { src: "plotly.min.js", onerror: failed });
    script.onload = () => loaded(window.Plotly);
    document.head.append(script);
    document.addEventListener("click", save);
  });
  return window.whatMattersPlotly;
}

// The browser makes the pictures, so saving needs nothing on the server.
function save(event) {
  const button = event.target.closest("button[data-save]");
  const plot = button?.closest('[class*="st-key-chart-"]')?.querySelector(".js-plotly-plot");
  if (!plot) return;
  const { width, height } = plot.layout;
  const scale = button.dataset.save === "png" ? Math.min(Math.max(3, 2400 / width), 16000 / height) : 1;
  window.Plotly.downloadImage(plot, { format: button.dataset.save, filename: button.dataset.name, width, height, scale });
}

function build(parent) {
  const frame = Object.assign(document.createElement("div"), { className: "wm-chart", role: "figure" });
  frame.append(document.createElement("div"));
  parent.append(frame);
  new ResizeObserver(() => draw(frame)).observe(frame);
  return frame;
}

async function draw(frame) {
  const Plotly = await plotly();
  const { figure, slide } = frame.wanted;
  const [width, height] = [frame.clientWidth, frame.clientHeight];
  const state = `${width} ${height} ${figure}`;
  if (!width || frame.drawn === state) return;
  frame.drawn = state;
  const { data, layout } = JSON.parse(figure);
  Plotly.react(frame.firstChild, data, { ...layout, width, height }, { displayModeBar: false, staticPlot: slide });
}

export default function ({ parentElement, data }) {
  const frame = parentElement.querySelector(".wm-chart") ?? build(parentElement);
  frame.wanted = data;
  frame.ariaLabel = data.title;
  if (!data.slide) frame.style.height = `${data.height}px`;
  // Charts below the fold wait until those in view have been painted.
  if (frame.getBoundingClientRect().top < window.innerHeight) draw(frame);
  else setTimeout(() => draw(frame), 120);
}
