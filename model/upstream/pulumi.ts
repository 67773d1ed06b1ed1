/** Stands for a value that a preview does not know yet. It is the engine's own marker. */
export const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
