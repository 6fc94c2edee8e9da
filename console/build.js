import { readFileSync } from "node:fs";

const read = (file) => readFileSync(new URL(file, import.meta.url), "utf8");
const STYLES = ["base", "layout", "parts", "charts"];

/** The console's part of the build: one script, one style sheet, the page and its icon. */
export const consoleBuild = {
  input: { app: "console/app.tsx" },
  platform: "browser",
  tsconfig: "console/tsconfig.json",
  plugins: [
    {
      name: "page",
      generateBundle() {
        const emit = (fileName, source) => this.emitFile({ type: "asset", fileName, source });
        for (const file of ["index.html", "icon.svg"]) emit(file, read(file));
        emit("style.css", STYLES.map((name) => read(`styles/${name}.css`)).join("\n"));
        emit("preact-license.txt", read("../node_modules/preact/LICENSE"));
      },
    },
  ],
  output: { dir: "dist/console", minify: true },
};
