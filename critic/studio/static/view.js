// The body of each view's `js_on_load`. Gradio gives it `element`, `props`, `trigger` and `watch`.

const POLL_MS = 500;
const DEFAULTS = { value: "defaultValue", checked: "defaultChecked", selected: "defaultSelected" };

// Idiomorph pairs elements by id, so each gets one from its `data-key` or class, and its parent's.
function identify(parent, prefix) {
  const counts = {};
  for (const child of parent.children) {
    const key = `${child.localName}.${child.dataset.key ?? child.classList[0] ?? ""}`.replace(/[^\w.-]/g, (c) => `_${c.charCodeAt(0)}`);
    child.id = `${prefix}-${key}${(counts[key] = (counts[key] ?? 0) + 1)}`;
    if (child.localName !== "svg") identify(child, child.id);
  }
}

// What was typed, ticked, unfolded or painted outlasts a redrawing, unless the server gives the field a new value.
const untouched = new WeakSet();
const callbacks = {
  beforeNodeMorphed(old, fresh) {
    const same = Object.values(DEFAULTS).every((name) => old[name] === fresh[name]);
    untouched[same ? "add" : "delete"](old);
    return old.nodeName !== "CANVAS";
  },
  beforeAttributeUpdated: (name, node) => name !== "open" && !(name in DEFAULTS && "form" in node && untouched.has(node)),
};
const saved = new Set();

function draw() {
  const fresh = document.createElement("template");
  fresh.innerHTML = props.value;
  identify(fresh.content, element.closest(".block").id);
  Idiomorph.morph(element.firstElementChild, [...fresh.content.childNodes], { morphStyle: "innerHTML", callbacks });
  for (const link of element.querySelectorAll("a[download]")) {
    if (!saved.has(link.href) && saved.add(link.href)) link.click();
  }
}

// The status line asks whether anything has changed, and only then has the page drawn again.
async function poll(last) {
  const address = document.visibilityState === "visible" && element.querySelector("[data-changes]")?.dataset.changes;
  const now = address ? await fetch(address).then((answer) => answer.text(), () => last) : last;
  if (now !== last) trigger("input");
  setTimeout(poll, POLL_MS, now);
}

const valueOf = (field) => (field.type === "checkbox" ? field.checked : field.value);
const valuesOf = (fields) => Object.fromEntries([...fields].filter((f) => f.name).map((f) => [f.name, valueOf(f)]));

// `data-act` names the action. Its arguments are the other data attributes and the values that go with it.
function send(source, values = {}) {
  const { act, key, go, hotkey, ...fields } = source.dataset;
  trigger("submit", { act, fields: { ...fields, ...values } });
}

element.addEventListener("click", (event) => {
  const button = event.target.closest("button[data-act], button[data-go]");
  if (button?.dataset.act) send(button);
  if (button?.dataset.go) window.studio.go(button.dataset.go);
});

element.addEventListener("change", ({ target }) => {
  if (target.dataset.act && target.reportValidity()) send(target, valuesOf([target]));
});

element.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  const values = valuesOf([...form.querySelectorAll(":is(input, select, textarea):not([data-row] *)"), event.submitter ?? {}]);
  for (const row of form.querySelectorAll("[data-row]")) {
    (values[row.dataset.row] ??= []).push(valuesOf(row.querySelectorAll("input")));
  }
  if ("mask" in values) values.mask = document.querySelector(".bench:has(.painting:checked) .paint")?.toDataURL() ?? "";
  send(form, values);
  form.closest(".menu")?.querySelector("summary").focus();
  form.closest(".menu")?.removeAttribute("open");
});

watch("value", draw);
draw();
if (element.closest("#status")) poll();
