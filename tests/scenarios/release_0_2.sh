# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# What release 0.2 added keeps working.  These pass against that release too.

# shellcheck source=tests/scenarios/release_0_1.sh
. "$tests/scenarios/release_0_1.sh"

release=$tests/data/0.2

restore() {
	local file
	needs_reader
	mkdir gmon.data
	for file in detail:gmon.data/demo.31158.gmon names:gmon.data/demo.31158.names run:gmon.data/.example.31156.0.run pack:demo.pack; do
		"$tests/unhex" <"$release/${file%:*}.hex" >"${file#*:}"
	done
}

test_stored_figures() {
	restore
	grep -v '^#' "$release/figures" >figures
	expect_equal pieces "$(wc -l <figures)" 15
	expect_figures
}

test_options_of_readers() {
	restore
	says 'leaf .* 720' report --sort per-call --idle --full-names --from 0 --to 1h
	says 'stir\(20000\);' annotate --asm --all --inline leaf demo.pack
	says '^\|.*leaf' diff --markdown --all --sort name --fail-over calls=2%,time=10% gmon.data demo.pack
	says '<script' diff --html gmon.data demo.pack
	says 'leaf;stir' export --format folded --inline --between begin,end
	says '"stackTable"' export --format firefox --no-source
	says demo threads --sort cpu
	gmon pack --no-source --output bare.pack 2>err
	expect_equal "calls in a new pack" "$(reported calls leaf bare.pack)" 720
}

test_program_and_settings() {
	needs_tool
	build "$release/program.c" pie -Werror
	run_quietly GMON_MAX_OVERHEAD=50 GMON_KERNEL_TIME=0 GMON_SECCOMP=trust GMON_DETAIL=1 GMON_DURATION=1h
	expect_calls leaf 720
	expect_equal "calls between marks" "$(reported calls leaf --between begin,end)" 720
	run GMON_DETAIL=later GMON_DELAY=1h
	expect_calls leaf 0
	run GMON_DETAIL=paused GMON_PAUSED=1 'gmon ctl resume paused'
	expect_calls leaf 700
	gmon run -q --no-names --paused --duration 1h -o run -- ./app 'env -u LD_PRELOAD gmon ctl resume run' >out
	expect_equal "calls under gmon run" "$(reported calls leaf run)" 700
	build "$release/program.c" library-only -fpatchable-function-entry=5
	run_quietly GMON_COUNT=1
	expect_calls leaf 720
}
