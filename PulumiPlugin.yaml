# The component package, for other languages. Pulumi runs `npm install` here, and then the `main` of package.json.
runtime:
  name: nodejs
  options:
    # provider/main.cjs loads tsx; Pulumi's own loader would type-check the Azure SDK on every run.
    typescript: false
