/* How a process learns its rank.  The runtime and gmon run must agree, as it names files. */
#ifndef FORMAT_RANKS_H
#define FORMAT_RANKS_H

/*
 * The first of these whose value starts with a digit has the rank.  The launcher's own come first:
 * Slurm's is the same for all that one task starts.
 */
#define RANK_VARIABLES                                                                             \
	"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "MV2_COMM_WORLD_RANK", "SLURM_PROCID"

/* The same for the number of ranks in the job. */
#define RANK_COUNT_VARIABLES                                                                       \
	"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"

#endif
