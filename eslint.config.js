import js from "@eslint/js";
import globals from "globals";

const asMarkup = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "srcdoc"];

export default [
  { ignores: ["target", "dist", ".tools", "tests/fuzz"] },
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, ...globals.webextensions } },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
  {
    files: ["tests/acceptance/witness.js"],
    languageOptions: { sourceType: "script", globals: { report: "readonly" } },
    rules: { "no-unused-vars": ["error", { vars: "local" }] },
  },
  {
    files: ["extension/**"],
    rules: {
      "no-restricted-properties": [
        "error",
        ...asMarkup.map((property) => ({ property, message: "Page text is only ever shown as text." })),
      ],
    },
  },
];
