// The kernel's part of a time, by the rules of tool/figures/kernel_time.h.

/** @typedef {import("tool/page/model/summary.js").Time} Time */
/** @typedef {"kernel" | "faults"} KernelPart the second is a part of the first */

// As in format/detail.h.
const MODE_UNKNOWN = 0;
export const MODE_USER = 1;
const MODE_FAULT = 3;

/** @type {KernelPart[]} */
export const KERNEL_PARTS = ["kernel", "faults"];

/** @type {(part: string, mode: number) => boolean} */
export const isInPart = (part, mode) => (part === "faults" ? mode === MODE_FAULT : mode > MODE_USER);

/** Some samples, by what the CPU was doing. */
export class Modes {
  constructor() {
    this.running = 0;
    this.waiting = 0;
    /** Running, in a file or a thread that does not tell the kernel's time apart. */
    this.unknown = 0;
    this.kernel = { seconds: 0, variance: 0 };
    this.faults = { seconds: 0, variance: 0 };
  }

  /**
   * @param {import("tool/page/model/data.js").Data["samples"]} samples
   * @param {import("tool/page/model/part.js").Part} part
   * @param {number} sample
   */
  add({ waiting, mode }, { seconds, variance }, sample) {
    if (waiting[sample]) {
      this.waiting += seconds[sample];
      return;
    }
    this.running += seconds[sample];
    if (mode[sample] === MODE_UNKNOWN) this.unknown += seconds[sample];
    for (const name of KERNEL_PARTS) {
      if (!isInPart(name, mode[sample])) break;
      this[name].seconds += seconds[sample];
      this[name].variance += variance[sample];
    }
  }

  /**
   * Whether a table of these samples has a column for PART.
   * @param {KernelPart} part
   * @param {import("tool/page/model/data.js").Data["rules"]} rules
   */
  shows(part, { leastKernelSeconds, leastKernelShare }) {
    return this[part].seconds >= Math.max(leastKernelSeconds, leastKernelShare * this.running);
  }
}
