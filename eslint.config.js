import js from "@eslint/js";
import globals from "globals";

const TEXT_STAYS_TEXT = "Use textContent or element(), so that users' text stays text.";

export default [
  { ignores: [".venv/", "build/", "install/"] },
  js.configs.recommended,
  {
    files: ["lapsim_ros/ui/web/static/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-implied-eval": "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: TEXT_STAYS_TEXT,
        })),
      ],
    },
  },
];
