/** The item at an index that must be in range. A negative one counts from the end. */
export function item<T>(items: readonly T[], index: number): T {
  const found = items[index < 0 ? items.length + index : index];
  if (found === undefined) throw new RangeError(`There is no item ${index} among ${items.length}.`);
  return found;
}

export function sameItems<T>(a: ArrayLike<T>, b: ArrayLike<T>): boolean {
  return a.length === b.length && Array.from(a).every((value, index) => value === b[index]);
}
