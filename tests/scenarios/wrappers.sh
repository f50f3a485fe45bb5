# shellcheck shell=bash disable=SC2154,SC2034,SC2016 # variables are shared with lib.sh
# The functions of libc that the library stands in front of.

# expect_documented PATTERN NM_ARGUMENT... compares the rows that match with what a library defines.
expect_documented() {
	local own='gmon_.*|__libgmon_.*|_?mcount|__fentry__|(__)?monstartup|moncontrol|_mcleanup|s?profil|__profile_frequency'
	diff <(grep "^| \`.*$1" "$tests/../doc/design/wrappers.md" | cut -d'|' -f2 | grep -oE '\w+' | sort) \
		<("${CROSS}nm" --defined-only --extern-only "${@:2}" | awk 'NF == 3 { print $3 }' | grep -vxE "$own" | sort)
}

test_all_are_documented() {
	local archive=$libdir/libgmon_whole.a
	[[ -e $archive ]] || archive=$libdir/libgmon.a
	expect_documented '' -D "$library"
	expect_documented '| Wrapped' "$archive"
}

slow_sampling_survives_libcs_threads() {
	build wrappers pie -ldl
	for call in mq_notify getaddrinfo_a {aio_read,aio_write,aio_fsync,lio_listio}{,64}; do
		run_quietly work_after "$call"
		expect_seconds work 0.3
	done
}

test_every_way_to_set_a_handler_sees_the_default() {
	build wrappers pie -ldl
	for call in {,bsd_,s,sysv_,__sysv_}signal sigset; do run_quietly sets_handler "$call"; done
}

test_every_change_of_credentials_may_fail() {
	needs_native capabilities
	[[ $EUID == 0 ]] || skip "needs root"
	build wrappers pie -ldl
	for call in set{,e,re,res}{uid,gid} {set,init}groups; do run_quietly GMON_INTERVAL=60 is_refused "$call"; done
}

test_thrd_sleep_passes_by_the_programs_clock_nanosleep() {
	echo 'int clock_nanosleep() { return 1; } int thrd_sleep(long *, long *);
		int main(void) { return thrd_sleep((long[]){ 0, 1 }, 0); }' >own.c
	build ./own.c
	run_quietly
}
