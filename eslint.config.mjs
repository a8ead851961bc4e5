import js from "@eslint/js";
import globals from "globals";

const MARKUP_SETTERS = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  js.configs.recommended,
  {
    rules: {
      "eqeqeq": "error",
      "max-len": ["error", 100],
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": ["error", ...MARKUP_SETTERS.map((property) => ({property}))],
    },
  },
  {files: ["tools/navgate/replay/**"], languageOptions: {globals: globals.browser}},
  {files: ["tests/**"], languageOptions: {globals: {...globals.node, ...globals.browser}}},
];
