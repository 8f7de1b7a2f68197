// A range input over a list of stops. All text is set as text, never as markup.
function build(parent) {
  const root = document.createElement("div");
  root.className = "wm-slider";
  root.innerHTML = `
    <div class="wm-slider-head">
      <span class="wm-slider-label"></span><output></output><span class="wm-slider-hint"></span>
      <button type="button" hidden></button>
    </div>
    <input type="range" min="0" step="1">
    <div class="wm-slider-stops" aria-hidden="true"></div>`;
  parent.appendChild(root);
  return root;
}

export default function ({ parentElement, data, setStateValue }) {
  const root = parentElement.querySelector(".wm-slider") ?? build(parentElement);
  const [input, button, scale] = ["input", "button", ".wm-slider-stops"].map((part) => root.querySelector(part));
  const last = Math.max(1, data.stops.length - 1);

  const show = (index) => {
    input.value = index;
    input.setAttribute("aria-valuetext", data.stops[index]);
    input.style.setProperty("--filled", `${(100 * index) / last}%`);
    root.querySelector("output").textContent = data.stops[index];
    [...scale.children].forEach((mark, at) => mark.classList.toggle("current", at === index));
  };
  // The moves of one drag share a gesture, so that Undo takes them back together.
  const choose = (index, gesture = Math.random()) => {
    show(index);
    root.stamp = Math.random();
    setStateValue("move", { value: data.stops[index], stamp: root.stamp, gesture });
  };

  root.querySelector(".wm-slider-label").textContent = data.label;
  root.querySelector(".wm-slider-hint").textContent = data.hint;
  input.setAttribute("aria-label", `${data.label} ${data.hint}`.trim());
  input.max = data.stops.length - 1;
  input.oninput = () => choose(Number(input.value), (root.gesture ??= Math.random()));
  input.onchange = input.onpointerdown = () => void (root.gesture = null);
  button.hidden = data.recommended === null;
  button.textContent = `★ Recommended: ${data.recommended}`;
  button.onclick = () => choose(data.stops.indexOf(data.recommended));
  scale.replaceChildren(
    ...data.stops.map((stop, index) => {
      const mark = document.createElement("span");
      mark.textContent = stop === data.recommended ? `★${stop}` : stop;
      mark.className = stop === data.recommended ? "recommended" : "";
      mark.style.left = `${(100 * index) / last}%`;
      mark.onclick = () => choose(index);
      return mark;
    }),
  );

  // An answer to an earlier move must not pull the handle back from under the user's hand.
  const behind = root.stamp !== undefined && root.stamp !== data.stamp;
  show(behind ? Number(input.value) : data.stops.indexOf(data.value));
}
