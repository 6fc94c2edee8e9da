import { chromium } from "playwright-core";
import { findProgram } from "../support/services.js";

export function launchBrowser() {
  const args = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
  return chromium.launch({ executablePath: findProgram("chromium"), args });
}
