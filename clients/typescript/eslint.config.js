// ESLint and its plug-ins are installed at the top of the checkout.
import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

const MARKUP_SETTERS = ['innerHTML', 'outerHTML', 'insertAdjacentHTML'];

export default [
  { ignores: ['dist', 'play/dist', 'src/navgate'] },
  js.configs.recommended,
  ...typescript.configs.strictTypeChecked.map((config) => ({ ...config, files: ['**/*.ts'] })),
  {
    files: ['**/*.ts'],
    languageOptions: { parserOptions: { project: ['tsconfig.json', 'play/tsconfig.json'] } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
  { files: ['**/*.js'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    rules: {
      eqeqeq: 'error',
      'prefer-const': 'error',
      'no-restricted-properties': ['error', ...MARKUP_SETTERS.map((property) => ({ property }))],
    },
  },
];
