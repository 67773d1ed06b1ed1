import { expect, it } from "vitest";
import { brokenLinksOf, leadsSomewhere } from "./links";
import { PAGES } from "./pages";

it.for(PAGES)("%s has no broken link", (page) => expect(brokenLinksOf(page)).toEqual([]));

it("tells a broken link from a sound one", () => {
  const hrefs = ["library.md#unit-tests", "library.md#unit-test", "libary.md", "#nowhere"];
  expect(hrefs.map((href) => leadsSomewhere("docs/configuration.md", href))).toEqual([
    true,
    false,
    false,
    false,
  ]);
});
