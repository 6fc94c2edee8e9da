import { useState } from "preact/hooks";

const THEMES = ["system", "light", "dark"];

export function applyTheme(theme = localStorage.getItem("theme") ?? "system"): string {
  localStorage.setItem("theme", theme);
  document.documentElement.dataset.theme = theme;
  return theme;
}

export function ThemeSwitch() {
  const [theme, setTheme] = useState(() => applyTheme());
  const next = THEMES[(THEMES.indexOf(theme) + 1) % THEMES.length];
  return (
    <button type="button" class="quiet" onClick={() => setTheme(applyTheme(next))}>
      Theme: {theme}
    </button>
  );
}
