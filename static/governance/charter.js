// Draws each <canvas data-chart> from the JSON beside it:
// {type?, labels, series: [{label, data, tone?, dashed?, type?}], max?}. A tone is a CSS variable.
function drawCharts(root) {
  for (const canvas of root.querySelectorAll("canvas[data-chart]")) {
    Chart.defaults.font.family = "Inter, sans-serif";
    Chart.getChart(canvas)?.destroy();
    const chart = JSON.parse(canvas.nextElementSibling.textContent);
    const colour = (tone) => {
      canvas.style.color = `var(--${tone})`; // Only a computed colour resolves light-dark().
      return getComputedStyle(canvas).color;
    };
    const ticks = { color: colour("muted"), maxTicksLimit: 6, maxRotation: 0 };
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
        plugins: {
          legend: {
            display: chart.series.length > 1,
            position: "bottom",
            labels: { boxHeight: 1, boxWidth: 20, color: ticks.color },
          },
        },
        scales: {
          x: { ticks: { ...ticks, autoSkipPadding: 12 }, grid: { display: false } },
          y: { ticks, beginAtZero: true, max: chart.max, grid: { color: "#8b93a126" } },
        },
      },
    });
  }
}

document.addEventListener("htmx:load", (event) => drawCharts(event.target));

// A canvas keeps the colours that it was drawn in, and the theme is a class of the root.
new MutationObserver(() => drawCharts(document)).observe(document.documentElement, {
  attributeFilter: ["class"],
});

// Unfold's menus open on a click only, and its page has no main landmark.
document.addEventListener("DOMContentLoaded", () => {
  document.getElementById("main")?.setAttribute("role", "main");
  document.getElementById("nav-sidebar-inner")?.setAttribute("aria-label", "Charter");
  for (const control of document.querySelectorAll("#nav-sidebar [x-on\\:click]")) {
    Object.assign(control, { role: "button", tabIndex: 0 });
    control.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      control.click();
    });
  }
});

// By itself, htmx shows nothing when a request fails.
document.addEventListener("htmx:afterRequest", ({ detail: { failed, xhr } }) => {
  const toast = document.getElementById("request-failed");
  toast.hidden = !failed;
  toast.textContent = `That did not work (error ${xhr.status}). Reload the page and try again.`;
});
document.addEventListener("htmx:sendError", () => {
  const toast = document.getElementById("request-failed");
  toast.hidden = false;
  toast.textContent = "Charter cannot be reached.";
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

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
