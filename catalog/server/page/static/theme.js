// Light or dark. It is no module, so that it runs before the first paint.
{
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const systemTheme = () => (system.matches ? "dark" : "light");
  let chosen = null;
  try {
    chosen = localStorage.getItem("headwater-theme");
  } catch {
    // Storage is turned off, so a choice lasts until the page is left.
  }

  const apply = () => {
    root.dataset.theme = chosen ?? systemTheme();
    document.getElementById("theme")?.setAttribute("aria-pressed", root.dataset.theme === "dark");
  };

  // Switching back to the system's colours means following the system again.
  const flip = () => {
    const other = root.dataset.theme === "dark" ? "light" : "dark";
    chosen = other === systemTheme() ? null : other;
    apply();
    try {
      if (chosen) localStorage.setItem("headwater-theme", chosen);
      else localStorage.removeItem("headwater-theme");
    } catch {
      // As above.
    }
  };

  apply();
  system.addEventListener("change", apply);
  addEventListener("DOMContentLoaded", () => {
    apply();
    document.getElementById("theme").addEventListener("click", flip);
  });
}
