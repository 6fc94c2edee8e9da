/** Keeps a run's texts in the order of their calls while a long one pauses, since each learns from those before. */
export class TextQueue {
  /** Settles when all that is queued has finished. It is `undefined` while nothing is. */
  pending: Promise<void> | undefined;

  /** Starts at once if nothing is queued. */
  add<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.pending === undefined ? work() : this.pending.then(work);
    const leave = (): void => {
      if (this.pending === last) this.pending = undefined;
    };
    const last = result.then(leave, leave);
    this.pending = last;
    return result;
  }
}
