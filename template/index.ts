// Builds what the stack's file, such as Pulumi.dev.yaml, describes.
import stack from "pulumi-hypershift-azure/stack";

export = stack;
