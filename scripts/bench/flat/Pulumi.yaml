name: flat
description: The yardstick of `npm run bench`, loaded as the stack is
main: index.ts
runtime:
  name: nodejs
  options:
    typescript: false
    nodeargs: --require tsx/cjs
