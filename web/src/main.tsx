import { render } from "preact";
import "./styles/base.css";

document.addEventListener("DOMContentLoaded", () => {
  render(<h1>tma1</h1>, document.body);
});
