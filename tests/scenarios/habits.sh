# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# The program does as it always did, and is still profiled.

check_habit() {
	local mode
	for mode in pie static ${more_modes:-}; do
		build habits "$mode"
		run_quietly "$1" 120
		expect_calls leaf 100
		expect_seconds work 0.12
	done
}

test_own_sigprof() { check_habit own_sigprof; }
test_sees_default_actions() { more_modes=preloaded check_habit sees_defaults; }
test_own_signal_stack() { more_modes=preloaded check_habit own_stack; }
test_small_signal_stack() { check_habit small_stack; }
test_cancels_threads() { check_habit cancels; }

test_forbids_the_cpus_counter() {
	local option
	needs_tool
	check_habit forbids_counter
	build habits plain
	for option in --waits --latency=note_signal; do
		[[ $option == --waits || $(uname -m) == x86_64 ]] || continue
		gmon run -q --no-names $option -- ./app forbids_counter 1 2>err || fail "status $? with $option"
	done
}

check_native_habit() {
	needs_native "$2"
	check_habit "$1"
}

test_closes_every_descriptor() { check_native_habit closes_all "descriptors, as it has its own"; }
test_leaks_every_descriptor() { check_native_habit leaks_descriptors "a private descriptor table"; }
test_prints_to_closed_output() { check_native_habit closes_output "a private descriptor table"; }
test_unshare_and_setns() { check_native_habit namespaces "namespaces"; }
test_drops_privileges() { check_native_habit drops_privileges "capabilities"; }

test_data_file_in_place_of_stderr() {
	build habits
	run_quietly GMON_VERBOSE=1 reuses_stderr
	expect_equal "the program's data" "$(cat data)" ""
}

slow_sanitizers() {
	needs_native "sanitizers"
	for sanitizer in address thread; do
		build habits pie "-fsanitize=$sanitizer"
		# ThreadSanitizer does not know every kernel's random addresses.
		wrapper=(setarch -R)
		run_quietly has_threads
		expect_calls leaf 500
	done
	build endings pie -fsanitize=address
	run segv
	expect_text err AddressSanitizer
	expect_calls leaf 1000
}

test_valgrind() {
	needs_native valgrind
	needs valgrind
	build habits
	valgrind -q --error-exitcode=9 --leak-check=full ./app has_threads
	expect_calls leaf 500
}

test_gdb() {
	needs_native gdb
	needs gdb
	build habits
	gdb -batch -ex run --args ./app has_threads >out 2>&1
	expect_text out 'exited normally'
	expect_calls leaf 500
}
