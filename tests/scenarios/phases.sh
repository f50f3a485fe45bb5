# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# Slices of time, and choosing a part of the run afterwards.

# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"

warning_kinds() { gmon report --json "$@" 2>/dev/null | jq -r '[.warnings[].kind] | join(" ")'; }

test_from_and_to() {
	needs_native "the moment of a start"
	profile phases pie two_stages
	local middle
	middle=$(cat out)
	expect_near "warm_up before" "$(reported self_seconds warm_up --to "$middle")" 0.3
	expect_equal "serve before" "$(reported self_seconds serve --to "$middle")" 0
	expect_near "serve after" "$(reported self_seconds serve --from "$middle")" 0.3
	expect_equal "warm_up after" "$(reported self_seconds warm_up --from "$middle")" 0
	expect_equal "calls in both parts" \
		$(($(reported calls leaf --to "$middle") + $(reported calls leaf --from "$middle"))) 333
	gmon threads --json --from "$middle" >out 2>err
	expect_near "running after" "$(jq '.threads[0].cpu_seconds' out)" 0.4
	refused 'is after the end of the run' report --from 1h
	refused 'needs marks' report --between a,b
}

test_between_marks() {
	for link in pie static; do
		build phases $link -Wl,-u,gmon_mark
		for setting in GMON_SCHED=0 GMON_SCHED=1; do
			needs_reader
			rm -rf gmon.data
			run GMON_DETAIL=gmon.data $setting frames 5000
			expect_calls leaf $((5000 * 103 + 223))
			expect_equal "while drawing" "$(reported calls leaf --between draw,shown)" 15000
			expect_equal "once" "$(reported calls leaf --between closing,closed)" 222
			expect_equal "after the last" "$(reported calls leaf --between closed,)" 1
			warning_kinds --between draw,shown >out
			expect_no_text out coarse
		done
	done
}

test_marks_of_another_thread() {
	profile phases pie team
	expect_equal "both threads' calls" "$(reported calls leaf --between solve,write)" 4000
	expect_equal "both threads' calls" "$(reported calls leaf --between write,end)" 6000
}

# A mark with a new label still counts once the frequent ones have used up their share.
test_endless_marks() {
	needs_reader
	build phases
	run GMON_DETAIL=gmon.data frames 1000000
	expect_text err 'later mark\(s\) were left out'
	expect_between "bytes" "$(stat -c %s gmon.data/*.gmon)" 1 4e6
	expect_equal "all calls" "$(reported calls leaf)" 103000223
	expect_equal "once" "$(reported calls leaf --between closing,closed)" 222
	gmon report --between draw,shown >out 2>err
	expect_equal "in those that were kept" "$(reported calls leaf --between draw,shown)" \
		$((3 * $(sed -n 's/.*(\([0-9]*\) times).*/\1/p' out)))
}

test_ended_threads_are_summed() {
	needs_native "thread names"
	profile phases pie churn 6000
	expect_equal calls "$(reported calls leaf)" 12000
	expect_equal "calls by name" "$(reported calls leaf --thread other)" 6000
	gmon threads --json >out 2>err
	expect_json threads '[.threads[] | .threads // 1] | add' 6002
	expect_between rows "$(jq '.threads | length' out)" 4096 4200
	expect_json "the large one" '[.threads[] | select(.name == "brief" and .threads == null and .cpu_seconds >= 0.1)] | length' 1
}

test_parts_of_stored_files() {
	needs_reader
	"$tests/unhex" <"$tests/data/detail-2.hex" >stored.gmon
	expect_equal "early calls" "$(reported calls demo+0x1204 --to 0.5 stored.gmon)" 1000000000
	expect_equal "late seconds" "$(reported total_seconds demo+0x1100 --from 500ms stored.gmon)" 0.8
	expect_text <(warning_kinds --from 0.6 stored.gmon) coarse-edges
	"$tests/unhex" <"$tests/data/detail-1.hex" >stored.gmon
	refused 'version 1, which has only totals' report --from 0.1 stored.gmon
}

stress_endless_stacks() {
	needs_reader
	build phases
	run GMON_DETAIL=gmon.data endless_stacks 15000
	expect_text err 'a million frames'
	expect_between frames "$(gmon dump gmon.data/*.gmon | grep -c '^frame ')" 1000000 1001000
	expect_near "self time" "$(reported self_seconds work)" 15
}
