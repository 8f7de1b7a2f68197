// Pictures are drawn by the browser's own Plotly, so saving needs nothing on the server.
if (!window.whatMattersSaves) {
  window.whatMattersSaves = true;
  document.addEventListener("click", (event) => {
    const button = event.target.closest("button[data-save]");
    const plot = button?.closest('[class*="st-key-chart-"]')?.querySelector(".js-plotly-plot");
    if (!plot) return;
    const format = button.dataset.save;
    window.Plotly.downloadImage(plot, {
      format,
      filename: button.dataset.name,
      width: Math.max(plot.offsetWidth, 600),
      height: plot.offsetHeight,
      scale: format === "png" ? Math.min(Math.max(3, 2400 / plot.offsetWidth), 16000 / plot.offsetHeight) : 1,
    });
  });
}
