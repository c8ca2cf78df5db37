// What the whole page does in the browser: tabs, theme, keys, dropped files, the comparison slider and painting.

const root = document.documentElement;
const on = (type, selector, listener) =>
  document.addEventListener(type, (event) => {
    const target = event.target.closest?.(selector);
    if (target) listener(target, event);
  });

function go(page) {
  document.getElementById(`${page}-page-button`)?.click();
  scrollTo(0, 0);
}

// Once the first drawing has arrived, the tab and the theme are put back as they were.
new MutationObserver((_, observer) => {
  if (!document.querySelector(".statusbar")) return;
  observer.disconnect();
  if (localStorage.dark) document.body.classList.toggle("dark", localStorage.dark === "true");
  if (sessionStorage.page) go(sessionStorage.page);
  root.classList.add("ready");
}).observe(root, { childList: true, subtree: true });

on("click", "#pages [role=tab]", (tab) => (sessionStorage.page = tab.id.replace("-page-button", "")));
on("click", ".theme", () => (localStorage.dark = document.body.classList.toggle("dark")));
on("input", ".cut", (slider) => root.style.setProperty("--cut", `${slider.value}%`));

on("click", "[data-copy]", async (button) => {
  await navigator.clipboard.writeText(button.dataset.copy);
  button.lastChild.textContent = "Copied";
});

// A double click does a thing once, even if its first click has put another button under the pointer.
document.addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("button") || event.target.closest(".keys, .pager, .theme")) return;
    event.stopPropagation();
    event.preventDefault();
  },
  true,
);

on("click", ".pager button", () => scrollTo(0, 0));
on("click", ".rule .line", (number, event) => {
  event.preventDefault();
  const text = document.querySelector("#text textarea");
  const lines = text.value.split("\n").slice(0, Math.max(1, number.textContent - number.closest("[data-hidden]").dataset.hidden));
  const end = lines.join("\n").length;
  text.setSelectionRange(end, end);
  text.focus(); // Scrolls to the caret, which a selection would not.
  text.setSelectionRange(end - lines.at(-1).length, end);
});

const closeMenus = (but) => document.querySelectorAll(".menu[open]").forEach((menu) => (menu.open = menu.contains(but)));
document.addEventListener("click", (event) => closeMenus(event.target));

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") closeMenus(null);
  const typing = event.target.matches("input, textarea, select");
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const buttons = [...document.querySelectorAll("[data-hotkey]")];
  buttons.find((button) => button.dataset.hotkey === (event.key.length > 1 ? event.key : event.key.toLowerCase()) && button.offsetParent)?.click();
});

// Gradio's drop-down takes any key as a reason to open, and so stays open after Tab has left it.
document.addEventListener("keydown", (event) => event.key === "Tab" && event.target.role === "combobox" && event.stopPropagation(), true);

// A file that is dropped on an upload button goes to that button, and one dropped on the text is imported.
const dropTarget = (event) => event.target.closest(".drop") ?? (event.target.closest("#text") && document.getElementById("import"));
for (const type of ["dragover", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    const input = dropTarget(event)?.previousElementSibling;
    if (type === "dragover") event.dataTransfer.dropEffect = input ? "copy" : "none";
    else if (input) Object.assign(input, { files: event.dataTransfer.files }).dispatchEvent(new Event("change", { bubbles: true }));
  });
}

// Painting. The brush is a point in parts of the image, moved by the pointer or by the arrow keys.
const BRUSH = 0.09;
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
let brush = [0.5, 0.5];

function moveBrush(canvas, to, painting) {
  const image = canvas.parentElement.querySelector("img");
  const [width, height] = [512, Math.round((512 * image.naturalHeight) / image.naturalWidth)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  if (painting) {
    const pen = Object.assign(canvas.getContext("2d"), { lineWidth: BRUSH * width, lineCap: "round", strokeStyle: "#3b6ff5" });
    pen.beginPath();
    pen.moveTo(brush[0] * width, brush[1] * height);
    pen.lineTo(to[0] * width + 0.01, to[1] * height);
    pen.stroke();
  }
  brush = to;
  root.style.setProperty("--brush-x", `${100 * to[0]}%`);
  root.style.setProperty("--brush-y", `${100 * to[1]}%`);
}

const pointAt = (canvas, event) => [event.offsetX / canvas.clientWidth, event.offsetY / canvas.clientHeight];
on("pointerdown", ".paint", (canvas, event) => moveBrush(canvas, (brush = pointAt(canvas, event)), true));
on("pointermove", ".paint", (canvas, event) => moveBrush(canvas, pointAt(canvas, event), event.buttons === 1));
on("keydown", ".paint", (canvas, event) => {
  const step = event.key === " " ? [0, 0] : STEPS[event.key];
  if (!step) return;
  event.preventDefault();
  const to = brush.map((at, axis) => Math.min(1, Math.max(0, at + step[axis] * 0.04)));
  moveBrush(canvas, to, event.shiftKey || event.key === " ");
});

on("change", ".painting", (toggle) => {
  const canvas = document.querySelector(".paint");
  if (toggle.checked) canvas.focus();
  else canvas.getContext("2d").clearRect(0, 0, canvas.width, canvas.height);
});

window.studio = { go };
