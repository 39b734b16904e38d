import { counted } from "../../../support/wording.ts";
import type { Page } from "../page.ts";
import { changeCards } from "./changes.ts";
import "./diff.css";
import { element, foldedList } from "./element.ts";
import { findingsSection } from "./findings.ts";
import { helpDialog, listenForKeys, shortcutsFor } from "./keyboard.ts";
import "./layout.css";
import { matrixSection } from "./matrix.ts";
import { filterPage } from "./selection.ts";
import "./theme.css";
import { createToolbar } from "./toolbar.ts";
import { currentView } from "./view.ts";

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
  page.unreadFiles.length > 0 &&
    foldedList(`${counted(page.unreadFiles.length, "changed file")} that no Application reads`, page.unreadFiles),
);
document.body.append(masthead, toolbar.bar, main, help);

let opened = "";
function draw(): void {
  const view = currentView();
  const selection = filterPage(page, view);
  const changes = changeCards(page, selection.changes, view);
  toolbar.show(view);
  main.replaceChildren(findingsSection(page, selection.findings) || "", matrixSection(page, selection, view), changes);
  if (view.app && view.app + view.object !== opened) {
    // Redrawing removed the link that had the keyboard's focus.
    Object.assign(changes, { tabIndex: -1 }).focus({ preventScroll: true });
    changes.scrollIntoView();
  }
  opened = view.app + view.object;
}

addEventListener("hashchange", draw);
listenForKeys(shortcuts);
draw();
