import { counted } from "../../../support/wording.ts";
import type { Page, PageFile } from "../page.ts";
import { drawBlocks } from "./blocks.ts";
import { applicationSection, editsSection, removalsSection } from "./changes.ts";
import "./diff.css";
import { element, foldedList } from "./element.ts";
import { findingsSection } from "./findings.ts";
import { helpDialog, listenForKeys, shortcutsFor } from "./keyboard.ts";
import "./layout.css";
import { matrixSection } from "./matrix.ts";
import { focusInPlace } from "./paging.ts";
import { followAddress } from "./screens.ts";
import { filterPage } from "./selection.ts";
import "./theme.css";
import { createToolbar } from "./toolbar.ts";
import { isFiltered, type PageView } from "./view.ts";

const page = JSON.parse(document.getElementById("page")?.textContent ?? "") as Page;

const showHelp = (): void => help.showModal();
const toolbar = createToolbar(page, showHelp);
const shortcuts = shortcutsFor(toolbar.search, showHelp);
const help = helpDialog(shortcuts);
const main = element("main", "");
const masthead = element(
  "header",
  `masthead ${page.verdict}`,
  element(
    "p",
    "",
    element("strong", "wordmark", "wetdiff"),
    element("span", `badge ${page.verdict}`, page.verdict),
    element("span", "muted", page.subject),
  ),
  element("h1", "", page.headline),
  page.notes.length > 0 &&
    element(
      "ul",
      "muted",
      page.notes.map((note) => element("li", "", note)),
    ),
);
document.body.append(masthead, toolbar.bar, main, help);

function draw(view: PageView): Node[] {
  const selection = filterPage(page, view);
  const { changes, files } = selection;
  const hasOverview = !isFiltered(view) && page.overview.length > 0;
  const sections = view.app
    ? [applicationSection(page, changes, view)]
    : [
        removalsSection(page, changes),
        hasOverview && element("section", { id: "overview" }, element("h2", "", "Overview"), drawBlocks(page.overview)),
        matrixSection(page, selection, view),
        files.length > 0 && filesList(files, view),
        editsSection(page, changes, view),
      ];
  return [findingsSection(page, selection.findings, view), ...sections].filter((section) => section instanceof Node);
}

function filesList(files: readonly PageFile[], view: PageView): HTMLElement {
  const list = foldedList(
    counted(files.length, "changed file"),
    files.map(({ path, state }) => `${path}: ${state}`),
  );
  return Object.assign(list, { id: "files", className: "settled muted", open: view.q !== "" });
}

function onShown(view: PageView, isNew: boolean): void {
  toolbar.show(view);
  if (!isNew || !view.app || toolbar.bar.contains(document.activeElement)) return;
  const marked = main.querySelector<HTMLElement>(".marked");
  focusInPlace(marked ?? main);
  (marked ?? main).scrollIntoView({ block: marked ? "center" : "start" });
}

listenForKeys(shortcuts);
followAddress({ into: main, draw, onShown });
