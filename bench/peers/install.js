import { spawnSync } from "node:child_process";
import { PYTHON } from "./driver.js";

const STEPS = {
  "The npm packages": [["npm", "install", "--prefix", "bench/peers", "--ignore-scripts", "--no-package-lock"]],
  "The Rust crates": [
    [
      ...["cargo", "build", "--release", "--jobs=1"],
      ...["--manifest-path=bench/peers/rust/Cargo.toml", "--target-dir=bench/peers/installed/rust"],
    ],
  ],
  Presidio: [
    ["python3", "-m", "venv", "bench/peers/installed/python"],
    [PYTHON, "-m", "pip", "install", "presidio-analyzer==2.2.366", "presidio-anonymizer==2.2.366"],
  ],
};

const succeeds = ([command, ...args]) => spawnSync(command, args, { stdio: "inherit" }).status === 0;
for (const [name, commands] of Object.entries(STEPS)) {
  if (commands.every(succeeds)) continue;
  console.error(`${name} could not be installed with ${commands[0][0]}, and will be skipped.`);
  process.exitCode = 1;
}
