const byId = (id) => document.getElementById(id);
const FILES = {
  conllu: ["CoNLL-U", "conllu"],
  brackets: ["Brackets", "mrg"],
  sdp: ["SDP", "sdp"],
  propbank: ["PropBank", "conllu"],
};
const STORAGE_KEY = "treewright-form";
const PICTURES = { svg: "svg", html: "html", latex: "tex" };

let models = [];
let currentParse = null; // the latest parse request, finished or not, which a download repeats
let requestCount = 0;

async function ask(path, fields) {
  const body = new FormData();
  // As files, since a form would turn the text's line ends into CRLF.
  for (const [name, value] of Object.entries(fields)) body.append(name, new Blob([value]));
  const response = await fetch(path, Object.keys(fields).length ? { method: "POST", body } : {})
    .catch(() => Promise.reject(new Error("The server does not answer. Is it still running?")));
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

const showError = (error) => (byId("error").textContent = error?.message ?? "");
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const views = () => models[byId("model").selectedIndex].views;
const chosenLayer = () => byId("views").querySelector(":checked")?.value;

function listViews(layer = chosenLayer()) {
  const chosen = views().find((view) => view.layer === layer) ?? views()[0];
  byId("views").replaceChildren(
    ...views().map((view) => {
      const label = document.createElement("label");
      const options = { type: "radio", name: "view", value: view.layer, checked: view === chosen };
      label.append(Object.assign(document.createElement("input"), options), view.title);
      return label;
    }),
  );
}

function show(answer) {
  byId("results").innerHTML = answer?.result ?? ""; // the server has escaped the text in it
  byId("downloads").hidden = !answer?.sentences;
  byId("legend").hidden = !byId("results").querySelector(".doubtful");
  byId("status").textContent = !answer
    ? ""
    : `${counted(answer.sentences, "sentence")}, ${counted(answer.words, "word")}` +
      (answer.shown < answer.sentences ? `. The first ${answer.shown} are shown; a download has all.` : "");
}

async function parse() {
  if (!models.length) return; // the model list has not arrived, and its handler will parse
  const fields = { data: byId("text").value, model: byId("model").value, layer: chosenLayer() ?? "heads" };
  const format = views().find((view) => view.layer === fields.layer)?.format ?? "conllu";
  const [formatTitle, suffix] = FILES[format];
  const request = { fields, suffix };
  currentParse = request;
  requestCount++;
  byId("downloads").querySelector("button").textContent = formatTitle;
  byId("results").ariaBusy = "true";
  const answer = await ask("view", fields).catch((error) => error);
  if (request !== currentParse) return;
  byId("results").ariaBusy = "false";
  showError(answer instanceof Error ? answer : null);
  show(answer instanceof Error ? null : answer);
}

async function download(output) {
  const { fields, suffix } = currentParse;
  const requestIndex = ++requestCount;
  const answer = await ask("view", { ...fields, output }).catch((error) => error);
  if (requestIndex === requestCount) showError(answer instanceof Error ? answer : null);
  if (answer instanceof Error) return;
  const href = URL.createObjectURL(new Blob([answer.result], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: `parse.${PICTURES[output] ?? suffix}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// sessionStorage lasts as long as the tab. It throws if it is disabled, or past its quota.
function loadForm() {
  try {
    return JSON.parse(sessionStorage.getItem(STORAGE_KEY)) ?? {};
  } catch {
    return {};
  }
}

function saveForm() {
  const selection = { model: byId("model").value || savedForm.model, layer: chosenLayer() ?? savedForm.layer };
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(selection)); // kept if the text does not fit
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ ...selection, text: byId("text").value }));
  } catch (error) {
    console.warn("The form was not saved.", error);
  }
}

byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  parse();
});
byId("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("form").requestSubmit();
});
byId("model").addEventListener("change", () => {
  listViews();
  parse();
});
byId("views").addEventListener("change", parse);
for (const button of byId("downloads").querySelectorAll("button")) {
  button.addEventListener("click", () => download(button.dataset.output));
}

const savedForm = loadForm();
byId("text").value = savedForm.text ?? byId("text").value;
addEventListener("pagehide", saveForm);

ask("views", {})
  .then((answer) => {
    models = answer;
    byId("model").append(...models.map(({ name }) => new Option(name, name)));
    if (models.some(({ name }) => name === savedForm.model)) byId("model").value = savedForm.model;
    listViews(savedForm.layer);
    return parse();
  })
  .catch(showError);
