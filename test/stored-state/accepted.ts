/** The only ways in which today's resources may differ from the record. Each is an update in place that rolls no node. */
export const ACCEPTED: { urn: RegExp; path: RegExp; why: string }[] = [
  { urn: /^Stack$/, path: /^added outputs\./, why: "Outputs may be added." },
  {
    urn: /ChangeGuard\$/,
    path: /^added inputs\.keepers\./,
    why: "A guard's resource ignores changes of its keepers.",
  },
];
