// The theme, the link and the downloads.

import { type App, analysisRequest, isDark, setup, stepRequest } from "./app.ts";
import { byId, offerFile } from "./dom.ts";
import type { Loader } from "./loader.ts";
import { PARTS } from "./parts.js";
import type { Download } from "./protocol.ts";
import { keep, recall } from "./storage.ts";

const THEME = "v1.theme";

export function followTheme(onChange: () => void): void {
  const system = matchMedia("(prefers-color-scheme: dark)");
  let chosen = recall(THEME);
  const follow = () => {
    const wantsDark = chosen === "dark" || (chosen !== "light" && system.matches);
    document.documentElement.dataset.theme = wantsDark ? "dark" : "light";
    byId("theme", "button").textContent = wantsDark ? "Light" : "Dark";
    onChange();
  };
  system.onchange = follow;
  byId("theme", "button").onclick = () => {
    chosen = isDark() ? "light" : "dark";
    keep(THEME, chosen);
    follow();
  };
  follow();
}

export function offerLink(app: App, makeLink: () => Promise<string>): void {
  byId("share", "button").onclick = async () => {
    const link = await makeLink();
    try {
      await navigator.clipboard.writeText(link);
      app.say("the link is on the clipboard");
    } catch {
      app.say("the link is in the address bar");
    }
  };
}

export function offerDownloads(app: App): void {
  const menu = byId("downloads", "div");
  menu.onclick = async ({ target }) => {
    const { kind, file } = (target as HTMLElement).dataset;
    if (!kind || !file) return;
    menu.hidePopover();
    try {
      offerFile(file, await download(app, kind));
    } catch (error) {
      app.say(error);
    }
  };
}

export function offerOffline(app: App, loader: Loader): void {
  byId("offline", "button").onclick = async () => {
    byId("downloads", "div").hidePopover();
    app.say("fetching the rest of the playground");
    try {
      await loader.load(Object.keys(PARTS));
      app.say("this tab now works without the network, until you reload it");
    } catch (error) {
      app.say(error);
    }
  };
}

function download({ state, engine }: App, kind: string): Promise<string> {
  if (kind === "assembly") return engine.ask("assembly", { setup: setup(state), recipe: state.recipe });
  const isOfView = state.tab === "analyse" && kind !== "listing" && kind !== "fortran";
  if (kind === "slides" && isOfView) return engine.ask("view-slides", analysisRequest(state));
  if (kind === "slides") return engine.ask("slides", stepRequest(state));
  const request: Download = isOfView ? { [`view-${kind}`]: analysisRequest(state) } : { [kind]: stepRequest(state) };
  return engine.ask("download", request);
}
