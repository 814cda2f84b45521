/** Values by caller, process or selection. Those ids are dense, so an array beats a map. */
export class Dense<Value> {
  private readonly values: (Value | undefined)[] = [];

  get(id: number): Value | undefined {
    return id < this.values.length ? this.values[id] : undefined;
  }

  set(id: number, value: Value): Value {
    // Writing far past the end would turn the array into a hash table.
    while (this.values.length < id) this.values.push(undefined);
    return (this.values[id] = value);
  }

  delete(id: number): void {
    if (id < this.values.length) this.values[id] = undefined;
  }

  all(): Value[] {
    return this.values.filter((value) => value !== undefined);
  }
}
