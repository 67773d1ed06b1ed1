/** A sentence in which users' text stays apart from ours, so that a comment can put it in code. */
export interface Phrase {
  readonly words: readonly string[];
  /** What stands between the words: a text, a list of them, or a count of ours. */
  readonly values: readonly (string | number | readonly string[])[];
}

export function say(words: TemplateStringsArray, ...values: Phrase["values"]): Phrase {
  return { words, values };
}

export function plainText({ words, values }: Phrase, quote = (text: string): string => text): string {
  const shown = values.map((value) =>
    typeof value === "number" ? value : [value].flat().map(quote).join(", "),
  );
  return words.map((word, index) => `${word}${shown[index] ?? ""}`).join("");
}
