# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# What differs on an older glibc or kernel.  sysroots.sh runs the first kind on each glibc.

test_libc_functions_keep_their_meaning() {
	for mode in pie preloaded; do
		build old_systems $mode
		run_quietly timers
		expect_calls on_timer 1
		run_quietly newer_functions
	done
}

test_libc_shares_its_signal() {
	needs_native "libc's own signals"
	for mode in pie static; do
		build old_systems $mode
		run_quietly credentials
		expect_calls work 5
		expect_seconds work 0.5
	done
}

test_libc_names_errors() {
	for mode in pie static; do
		build old_systems $mode
		run GMON_OUT=/dev/null/gmon.out version
		expect_text err 'Not a directory'
	done
}
