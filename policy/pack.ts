import { PolicyPack } from "@pulumi/policy";
import { buildPolicies } from "./policies";
import { RULES } from "./rules";

new PolicyPack("hypershift-azure", { policies: buildPolicies(RULES) });
