// A tab remembers the name of its workspace across reloads. The name is no secret: it works only with the cookie.
const KEY = "whatmatters-workspace";

export default function ({ data, setTriggerValue }) {
  const tab = (window.whatMattersTab ??= { others: new BroadcastChannel(KEY) });
  // Another tab has had the data forgotten, and this one still shows it.
  tab.others.onmessage = () => location.reload();
  if (data.name) sessionStorage.setItem(KEY, data.name);
  else if (data.question !== tab.question) {
    // Streamlit would take a sample's link out of the address but leave it in the history, for Back to open again.
    const address = new URL(location);
    address.searchParams.delete("sample");
    history.replaceState(history.state, "", address);
    setTriggerValue("remembered", sessionStorage.getItem(KEY) ?? "none");
  }
  if (data.forgot && data.forgot !== tab.forgot) tab.others.postMessage("forgotten");
  Object.assign(tab, data);
}
