/** Values that a program passes before it knows them. Rules skip such a value, and run again once it is known. */

/** A Pulumi Output. The model sees no more of it than this; the components declare the rest. */
export interface Pending<T> {
  get(): T;
}

export type Late<T> = T | Pending<T>;

/** Settings that hold no Output, such as those of a stack's config. */
export type Known<T> =
  T extends Pending<unknown> ? never : T extends object ? { [K in keyof T]: Known<T[K]> } : T;

interface Applicable<T> {
  apply<U>(change: (value: T) => Late<U>): Pending<U>;
}

export function isPending(value: unknown): value is Pending<unknown> {
  return typeof value === "object" && typeof (value as Applicable<unknown> | null)?.apply === "function";
}

/** The value, or undefined while it is pending. */
export function known<T>(value: Late<T>): T | undefined {
  return isPending(value) ? undefined : value;
}

/** What `change` makes of the value: at once if it is known, and otherwise as another pending value. */
export function whenKnown<T, U>(value: Late<T>, change: (known: T) => Late<U>): Late<U> {
  return isPending(value) ? (value as unknown as Applicable<T>).apply(change) : change(value);
}
