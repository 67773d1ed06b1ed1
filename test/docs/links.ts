import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import GithubSlugger from "github-slugger";
import type { Tokens } from "marked";
import { ROOT, tokensOf } from "./pages";

function anchorsOf(page: string) {
  const slugger = new GithubSlugger();
  return tokensOf<Tokens.Heading>(page, "heading").map(({ text }) => slugger.slug(text));
}

export function leadsSomewhere(page: string, href: string) {
  const [path, anchor] = href.split("#");
  const target = path ? resolve(ROOT, dirname(page), decodeURI(path)) : resolve(ROOT, page);
  return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor));
}

/** `page` is absolute, or a path in the repository. */
export function brokenLinksOf(page: string) {
  const links = [...tokensOf<Tokens.Link>(page, "link"), ...tokensOf<Tokens.Image>(page, "image")];
  return links.map(({ href }) => href).filter((href) => !/^\w+:/.test(href) && !leadsSomewhere(page, href));
}
