// A slider and a field for each value of the file. An attribute with no value has only an empty field.

import { byId, element } from "./dom.js";

let shownFor = "";

function control(name, inFile, current, onChange) {
  const field = element("input", { value: current, placeholder: inFile, size: 5, ariaLabel: name });
  field.oninput = () => onChange(name, field.value);
  const whole = /^-?\d{1,9}$/.test(inFile) ? Number(inFile) : null;
  if (whole === null) return element("label", {}, element("code", {}, name), element("span"), field);
  const ends = { min: Math.min(0, 2 * whole), max: Math.max(10, 2 * whole) };
  const slider = element("input", { type: "range", ...ends, value: current, ariaLabel: `${name}, as a slider` });
  slider.oninput = () => onChange(name, (field.value = slider.value));
  field.addEventListener("input", () => (slider.value = field.value));
  return element("label", {}, element("code", {}, name), slider, field);
}

// They are rebuilt only when the file's values change, so that none loses the focus while it is used.
export function showControls(parameters, values, onChange, afresh) {
  if (!afresh && shownFor === JSON.stringify(parameters)) return;
  shownFor = JSON.stringify(parameters);
  const made = Object.entries(parameters).map(([name, initial]) =>
    control(name, initial, values[name] ?? initial, onChange),
  );
  byId("controls").replaceChildren(...made);
}
