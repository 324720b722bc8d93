/** Goes to another page for Python. Streamlit's own way leaves two entries in the browser's history. */
import { navigate } from "./connection.js";

/** @type {string | undefined} */
let followed;

/** @param {{data: {link: string, run: string}}} component */
export function mount({ data: { link, run } }) {
  if (followed === run) return;
  followed = run;
  navigate(link);
}
