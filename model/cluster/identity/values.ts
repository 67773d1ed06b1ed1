import { accountNameProblems, trustedIssuerProblems } from "../../azure/rules";
import type { Problem } from "../../schema/problem";
import type { IssuerSettings } from "./settings";

/** Whether Azure can host the issuer, and Entra can trust it. */
export function issuerValueProblems(issuer: IssuerSettings): Problem[] {
  return issuer.type === "existing"
    ? trustedIssuerProblems("url", issuer.url)
    : accountNameProblems("storageAccount", issuer.storageAccount);
}
