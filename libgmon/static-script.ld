/* GNU ld script: libgmon.a, where it was built against a glibc before 2.34, which is in parts. */

/* pthread_join() pulls in the pthread_create() that the runtime refers to only weakly.  And once
   any of libpthread.a is linked, libstdc++ and libgfortran call these by weak references. */
EXTERN ( pthread_cond_broadcast pthread_cond_destroy pthread_cond_init pthread_cond_signal )
EXTERN ( pthread_cond_wait pthread_join pthread_key_delete pthread_mutex_destroy )
EXTERN ( pthread_mutex_init pthread_mutex_lock pthread_mutex_trylock pthread_mutex_unlock )
EXTERN ( pthread_once pthread_self )

GROUP ( libgmon_whole.a -lrt -lpthread -ldl )
