// Swagger UI has a dark theme, but only its own top bar, which is not shown, turns it on.
const root = document.documentElement;
root.lang = "en";
root.classList.toggle("dark-mode", matchMedia("(prefers-color-scheme: dark)").matches);
