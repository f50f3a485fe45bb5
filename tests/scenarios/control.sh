# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# glibc's other functions, and libgmon.h.

test_moncontrol() {
	for mode in pie static; do
		build control $mode
		run_quietly switched
		expect_calls leaf 30
		expect_seconds unseen 0
		expect_seconds work 0.3
	done
}

test_monstartup_by_hand() {
	compile control.o gcc -pg -c "$tests/programs/control.c"
	build "$PWD/control.o" library-only
	run_quietly by_hand
	expect_calls leaf 20 first.out
	expect_calls leaf 4000 second.out
	expect_files control.o first.out second.out
}

test_profil() {
	for mode in library-only pie; do
		build control $mode
		run_quietly profil_buffer
		expect_near "seconds in the buffer" "$(cat out)" 0.6
	done
	expect_seconds work 0.6
}

test_sprofil() {
	build control library-only
	run_quietly sprofil_regions
	read -r inside elsewhere <out
	expect_near "seconds in the region" "$inside" 0.4
	expect_near "seconds in the overflow bin" "$elsewhere" 0.3
	expect_files
}

test_dump_and_reset() {
	build control
	run_quietly dump_and_reset
	expect_calls leaf 1007 first.out
	expect_seconds unseen 0.2 first.out
	expect_calls leaf 30
	expect_seconds unseen 0
}

test_pause() {
	build control
	run_quietly paused
	expect_calls leaf 504
	expect_seconds unseen 0
}

test_busy_arcs() {
	for mode in pie no-pie static; do
		build control $mode
		run_quietly busy
		local times=1 rival
		for rival in first second third fourth; do
			expect_calls ${rival}_rival $((1305 * times))
			expect_calls ${rival}_rival $((600 * times)) child.out
			times=$((times * 8))
		done
	done
}

test_functions_are_harmless_unprofiled() {
	build control library-only
	run_quietly unprofiled
	expect_files
}
