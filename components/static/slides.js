// Moves between slides by keyboard or clicker, and says which one is showing.
const STEPS = { ArrowRight: 1, ArrowDown: 1, PageDown: 1, " ": 1, ArrowLeft: -1, ArrowUp: -1, PageUp: -1, Home: -Infinity, End: Infinity };

export default function ({ parentElement, data: total }) {
  const main = document.querySelector('[data-testid="stMain"]');
  const label = parentElement.querySelector(".wm-slide-number");
  const current = () => Math.round((main.scrollTop / main.scrollHeight) * total);
  const count = () => (label.textContent = `${current() + 1} / ${total}`);
  const move = (event) => {
    if (!STEPS[event.key] || (event.key === " " && event.target.closest("button"))) return;
    event.preventDefault();
    const wanted = Math.min(Math.max(current() + STEPS[event.key], 0), total - 1);
    main.querySelectorAll('[class*="st-key-slide-"]')[wanted]?.scrollIntoView({ block: "center" });
  };
  count();
  main.addEventListener("scroll", count);
  document.addEventListener("keydown", move);
  return () => {
    main.removeEventListener("scroll", count);
    document.removeEventListener("keydown", move);
    // The page that follows would start as far down as the last slide was.
    main.scrollTo(0, 0);
  };
}
