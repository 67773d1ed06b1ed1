/** Text as people really save it. */

/** Without a byte order mark, and with Unix line ends. */
export function cleanText(text: string): string {
  return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}

/** Decodes a file. Windows PowerShell's `>` writes UTF-16, and older editors a one-byte code page. */
export function decodeText(bytes: Uint8Array): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return decode("utf-16le", bytes);
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return decode("utf-16be", bytes);
  try {
    return decode("utf-8", bytes);
  } catch {
    return decode("windows-1252", bytes);
  }
}

function decode(encoding: string, bytes: Uint8Array): string {
  return cleanText(new TextDecoder(encoding, { fatal: encoding === "utf-8" }).decode(bytes));
}
