/** In a role's list of actions, `*` stands for any text, and letter case does not count. */
export function matchesAction(pattern: string, wanted: string): boolean {
  const [head = "", ...parts] = pattern.toLowerCase().split("*");
  const action = wanted.toLowerCase();
  const tail = parts.pop();
  if (tail === undefined) return head === action;
  let at = head.length;
  for (const part of parts) {
    const found = action.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return action.startsWith(head) && action.slice(at).endsWith(tail);
}
