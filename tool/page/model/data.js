// The data of a profile's page, which profile.c and the files beside it write.  Long tables go by
// column.  Things refer to each other by position, -1 is none, and times are seconds of the run.

/** @typedef {{from: number, to: number}} Range */

/**
 * @typedef {object} Thread
 * @property {string} name
 * @property {number} tid
 * @property {number} process
 * @property {boolean} isIncluded the others are here only since they may have held a CPU
 * @property {number} ended how many ended threads it is the sum of, or 0
 * @property {boolean} mayBeIdle
 * @property {boolean} isPolled its log is from /proc, and has totals but no switches
 * @property {number} start
 * @property {number} end
 * @property {Range[]} [stretches] in place of the page's, if it made both marks of --between
 * @property {{time: number, label: string}[]} marks
 */

/** @typedef {{running: number, user: number, kernel: number, queued: number, blocked: number}} Clocks */

/**
 * Stretches in order of time.  STEP is from the start of the one before; it and LENGTH are nanoseconds.
 * @typedef {{step: number[], length: number[], thread: number[], cpu: number[], kind: number[]}} StretchColumns
 */

/**
 * The SEEN columns are the moments, in nanoseconds, at which a process outside the run took it.
 * @typedef {{number: number, host: string, seenAt: number[], seenPid: number[], seenName: string[]}} Cpu
 */

/**
 * @typedef {object} ScheduleData
 * @property {StretchColumns} runs
 * @property {StretchColumns} waits
 * @property {Cpu[]} cpus
 * @property {{thread: number, start: number, end: number}[]} gaps where switches were lost
 */

/**
 * @typedef {object} File
 * @property {string} path empty for code that has no lines
 * @property {Record<number, string>} [lines]
 * @property {string} [error] why it could not be read
 * @property {boolean} [isNewer] than the program
 */

/** @typedef {Range & {thread: number, lines: string[]}} SlowCall the first of its LINES has its length and cause */

/**
 * A timed function, or the spans with one label.
 * @typedef {object} Timing
 * @property {string} name
 * @property {number} calls
 * @property {number} unfinished
 * @property {string[]} lengths the mean, the percentiles and the maximum
 * @property {string} finding
 * @property {{from: string, calls: number}[]} histogram
 * @property {SlowCall[]} slowest
 */

/**
 * What gmon run --waits recorded.  A party's FN may be past the page's functions.
 * @typedef {object} Waits
 * @property {string[]} deadlocks a sentence each
 * @property {string[]} groups their titles
 * @property {{name: string, group: number, holders: string}[]} objects HOLDERS is the heading for those
 * @property {({object: number, chain?: string} & Record<"waiter" | "holder", {words: string, fn: number}>)[]} blames
 * @property {Record<"blame" | "thread" | "start" | "length" | "seconds" | "count", number[]>} amounts spread over nanoseconds, as slices are
 */

/**
 * @typedef {object} Data
 * @property {string} command
 * @property {string[]} selection
 * @property {string[]} warnings
 * @property {string} balance where the CPU time went
 * @property {string} kernel how much of it was the kernel's; may be empty, as may the next
 * @property {string} memory the peak, and the page faults
 * @property {string} hookCost what counting one call took; empty if that is not known
 * @property {string[]} doubts sentences on how far to trust the times; some are empty
 * @property {Record<"deviations95" | "mostRunningShare" | "leastShareOfOnePlace" | "sameSwitchNs" | "linesBefore" | "linesAfter", number> &
 *   Record<"leastKernelShare" | "leastKernelSeconds", number> &
 *   Record<"process" | "processOrIdle" | "unknown", string>} rules C's constants; see put_rules() in profile.c
 * @property {string[]} coverage sentences on what gmon run --count could count
 * @property {string[]} scaling sentences on how much of the run was serial
 * @property {number} rate
 * @property {number} tickRate of the samples that can see the kernel
 * @property {string} rateText the rate that was achieved
 * @property {number} start of the part of the run that the page has
 * @property {number} end
 * @property {Range[]} stretches of that part; --between can leave gaps
 * @property {number} runEnd
 * @property {boolean} hasStacks a gmon.out has none, and no threads or times either
 * @property {boolean} hasWaiting
 * @property {boolean} hasSlices without them, there is one for each thread's life
 * @property {boolean} hasSource
 * @property {boolean} startsInlined
 * @property {{name: string, host: string, pid: number, ranExec?: boolean, rank?: number}[]} processes
 * @property {(Thread & Clocks)[]} threads
 * @property {import("tool/page/ui/names.js").Name[]} functions
 * @property {File[]} files
 * @property {{outer: number[], fn: number[], file: number[], line: number[]}} sites see sites.h
 * @property {{back: number[], site: number[], inherited: number[], suspects: number[][], suspectLists: number[][]}} frames
 *   BACK is how many positions before it its caller is.  INHERITED lists frames.  Each of SUSPECTS is a frame and then
 *   the ids of lists, and each of SUSPECTLISTS is an id and then functions
 * @property {Record<"step" | "length" | "running" | "queued", number[]>[]} spells by thread, as stretches are; see spells.h
 * @property {Record<"thread" | "start" | "length" | "running" | "user", number[]>} slices in nanoseconds
 * @property {Record<"thread" | "start" | "length" | "share", number[]>} spun of the running time of slices; empty if no thread spun
 * @property {Record<"slice" | "frame" | "waiting" | "mode" | "seconds" | "variance", number[]>} samples see kernel.js for MODE
 * @property {number[]} locks the frames at which a thread waited for a lock
 * @property {Record<"caller" | "callee" | "isInexact", number[]>} arcs between sites
 * @property {Record<"slice" | "arc" | "count" | "cuts", number[]>} calls CUTS is by thread; see range_cuts()
 * @property {string[]} lengthTitles
 * @property {Timing[]} timings
 * @property {Waits} [waits]
 * @property {ScheduleData} [schedule]
 */

export {};
