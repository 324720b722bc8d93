import js from "@eslint/js";
import globals from "globals";
import { direction } from "./tests/web/lint/direction.js";
import { joinable } from "./tests/web/lint/joinable.js";

export default [
  { ignores: [".venv/", ".bench/", "dist/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "prefer-const": ["error", { destructuring: "all" }],
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "A dataset's text must stay text: build elements with dom.js.",
        })),
      ],
    },
  },
  {
    files: ["episode_browser/web/**/*.js"],
    plugins: { web: { rules: { direction, joinable } } },
    rules: { "web/direction": "error", "web/joinable": "error" },
  },
];
