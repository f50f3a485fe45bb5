/* GNU ld script: -lgmon links the counting stub into the program, and the rest dynamically. */
GROUP ( libgmon_nonshared.a libgmon.so.0 )
