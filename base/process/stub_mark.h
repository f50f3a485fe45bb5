/*
 * How a sample is known to have hit a stub, in whichever module it was linked into: each stub
 * fills one aligned block, which ends with this mark.  Shared by C and assembly; never changes.
 */
#ifndef BASE_PROCESS_STUB_MARK_H
#define BASE_PROCESS_STUB_MARK_H

#define STUB_BLOCK 256
#define STUB_MARK 0x6e6f6d6762696ccc

#endif
