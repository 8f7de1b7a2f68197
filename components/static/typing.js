// What the user has typed counts, where Streamlit would overlook it.
const SAVE_BUTTONS = '[data-testid="stDownloadButton"] button, button[data-save]';

function listen() {
  const typing = {};
  document.addEventListener("input", (event) => {
    typing.unsent ||= event.target.matches('[type="text"], [type="number"]');
    typing.searched = event.target;
  }, true);
  document.addEventListener("click", (event) => holdSave(typing, event), true);
  document.addEventListener("keydown", (event) => chooseExactly(typing, event), true);
  return typing;
}

// A file is made from the page as last drawn. So after typing, its click waits for the page to be drawn again.
function holdSave(typing, event) {
  const button = event.target.closest?.(SAVE_BUTTONS);
  if (!button || !typing.unsent) return;
  event.stopPropagation();
  document.activeElement.blur();
  typing.held = { button, stamp: Math.random() };
  setTimeout(() => typing.ask(typing.held.stamp));
}

function releaseSave(typing) {
  const { button } = typing.held;
  Object.assign(typing, { held: null, unsent: false });
  const redrawn = [...document.querySelectorAll(SAVE_BUTTONS)].find((other) => other.isEqualNode(button));
  (button.isConnected ? button : redrawn)?.click();
}

// Streamlit's menus match loosely, so Enter would choose "b" for "B", or "1.77" for a new "77".
function chooseExactly(typing, event) {
  if (event.key.startsWith("Arrow")) typing.searched = null;
  if (event.key !== "Enter" || event.target !== typing.searched || event.target.role !== "combobox") return;
  const typed = event.target.value;
  const options = [...document.querySelectorAll('[role="option"]')];
  const exact = options.find(({ textContent: text }) => [typed, `Add: ${typed}`].includes(text.split(" · ")[0]));
  if (!exact || exact === options[0]) return;
  event.preventDefault();
  event.stopPropagation();
  exact.click();
}

export default function ({ data, setStateValue }) {
  const typing = (window.whatMattersTyping ??= listen());
  typing.ask = (stamp) => setStateValue("asked", stamp);
  if (typing.held?.stamp === data.answered) setTimeout(() => typing.held && releaseSave(typing), 50);
}
