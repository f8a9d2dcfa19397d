// Draws each <canvas data-chart> from the JSON beside it:
// {type?, labels, series: [{label, data, tone?, dashed?, type?}], max?}. A tone is a CSS variable.
function drawCharts(root) {
  for (const canvas of root.querySelectorAll("canvas[data-chart]")) {
    if (Chart.getChart(canvas)) continue;
    const chart = JSON.parse(canvas.nextElementSibling.textContent);
    const colour = (tone) => {
      canvas.style.color = `var(--${tone})`; // Only a computed colour resolves light-dark().
      return getComputedStyle(canvas).color;
    };
    const ticks = { color: "#8b93a1", maxTicksLimit: 6, maxRotation: 0 };
    new Chart(canvas, {
      type: chart.type ?? "line",
      data: {
        labels: chart.labels,
        datasets: chart.series.map(({ tone = "accent", dashed, ...series }) => ({
          borderColor: colour(tone),
          backgroundColor: colour(tone),
          borderWidth: dashed ? 1 : 2,
          borderDash: dashed ? [5, 4] : [],
          pointRadius: dashed || chart.labels.length > 60 ? 0 : 2,
          ...series,
        })),
      },
      options: {
        animation: false,
        maintainAspectRatio: false,
        interaction: { mode: "index", intersect: false },
        plugins: { legend: { position: "bottom", labels: { boxHeight: 1, color: ticks.color } } },
        scales: {
          x: { ticks, grid: { display: false } },
          y: { ticks, beginAtZero: true, max: chart.max, grid: { color: "#8b93a126" } },
        },
      },
    });
  }
}

document.addEventListener("htmx:load", (event) => drawCharts(event.target));

document.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  await navigator.clipboard.writeText(document.getElementById(target.dataset.copy).textContent);
  target.textContent = "Copied";
});

// Unfold copies a chosen file's name into the nearest text box, which suits only its own widget.
document.addEventListener(
  "change",
  (event) => event.target.matches(".charter [type=file]") && event.stopPropagation(),
  { capture: true },
);
