# shellcheck shell=bash disable=SC2154,SC2034,SC2016 # variables are shared with lib.sh, or jq's
# Kernel time and page faults by function, from the runtime to each view.

# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"

# expect_share FUNCTION kernel|fault LOW HIGH is for that part of its total time, in ./whole.
expect_share() {
	expect_between "$2 share of $1" "$(jq --arg name "$1" \
		".functions[] | select(.name == \$name) | .total_$2_seconds / .total_seconds" whole)" "$3" "$4"
}

# expect_modes SETTING...
expect_modes() {
	local system faults
	needs_native "kernel time"
	needs_reader
	build kernel_time library-only
	run GMON_DETAIL=gmon.data "$@" mixed
	expect_status 0
	read -r system faults <out
	gmon report --json >whole
	expect_share work kernel 0 0.2
	expect_share touches fault 0.3 1
	expect_share fills fault 0.2 1
	expect_share calls_and_touches fault 0.2 1
	expect_share reads kernel 0.8 1
	expect_share reads fault 0 0.1
	expect_scattered "kernel time" "$(jq .kernel_seconds whole)" "$system"
	expect_between "minor faults" "$(jq .memory.minor_faults whole)" "$faults - 1000" "$faults + 1000"
	expect_between "peak MiB" "$(jq '.memory.peak_bytes / 1048576' whole)" 31 48
}

test_with_ticks() {
	expect_modes GMON_SOURCE=timer
	gmon report --json --thread mapper >out
	expect_scattered "kernel time of the thread" "$(jq .kernel_seconds out)" "$(jq .kernel_seconds whole)"
	gmon report --json --between map,end >out 2>err
	expect_scattered "kernel time in the range" "$(jq .kernel_seconds out)" "$(jq .kernel_seconds whole)"
	gmon report --json --between compute,map >out 2>err
	expect_between "kernel time before it" "$(jq .kernel_seconds out)" 0 0.08
	expect_equal "memory in a range" "$(jq -c '[.memory[]]' out)" '[null,null,null]'
}

slow_with_perf_events() {
	needs_perf
	expect_modes GMON_SOURCE=perf GMON_HZ=2000
}

test_unsampled_is_unknown() {
	needs_reader
	build kernel_time library-only
	run GMON_DETAIL=gmon.data GMON_KERNEL_TIME=0 brief
	exits_with 0 report --json
	expect_json "kernel time" '[.kernel_seconds, .functions[].self_kernel_seconds] | unique' '[null]'
	run GMON_DETAIL=ring.data after_io_uring
	exits_with 0 report --json ring.data
	expect_json "with io_uring" '[.kernel_seconds, (.functions[] | select(.name == "work").total_kernel_seconds)]' '[null,null]'
}

test_peak_is_not_the_last_programs() {
	needs_native "an exec"
	needs_reader
	build kernel_time library-only
	run GMON_DETAIL=gmon.data large_then_brief
	expect_equal "programs over 31 MiB" "$(gmon dump --json | jq -c '[.records[] | select(.type == "process") |
		.peak_bytes > 31 * 1048576] | sort')" '[false,true]'
}

# stored FILE FAULT_SAMPLES [sed script]
stored() {
	needs_reader
	[[ -e app ]] || functions app main sum grow load
	sed "${3:-}" <<-EOF | made_up "$1" app
		computes main;sum 990
		is_interrupted main;sum 10
		computes main;grow 200
		faults main;grow $2
		calls_kernel main;load 400 2
		set minor_faults $(($2 * 1000))
		set major_faults 7
		set peak_bytes $(($2 << 18))
	EOF
}

as_older='s/^\(computes\|is_interrupted\|faults\|calls_kernel\)/runs/'

test_report() {
	local parts='[.functions[] | [.name, .self_kernel_seconds, .self_fault_seconds, .total_fault_seconds]] | sort[]'
	stored new.gmon 800
	exits_with 0 report --json new.gmon
	expect_json parts "$parts" '["grow",0.8,0.8,0.8] ["load",0.4,0,0] ["main",0,0,0.8] ["sum",0.01,0,0]'
	expect_json "error of 800 samples" '.functions[] | select(.name == "grow").self_fault_error_seconds * 1000 | round' 57
	expect_json memory .memory '{"minor_faults":800000,"major_faults":7,"peak_bytes":209715200}'
	exits_with 0 report --json --thread thread2 new.gmon
	expect_json "one thread" '[.kernel_seconds, .fault_seconds]' '[0.4,0]'
	exits_with 0 report --all new.gmon
	expect_text out '^Kernel time 1.21 ±0.08 s, 50% of CPU time \(page faults 33%, system calls 17%\)'
	expect_text out '^Memory: peak 200 MiB, 800,007 page faults \(7 major\)'
	expect_text out ' 0.80 +0.80 .*called by main'
	exits_with 0 report --lines new.gmon
	expect_text out ' 0.80 +0.80 .*grow'
	exits_with 0 report new.gmon
	expect_text out 'grow.*80% page faults'
	expect_text out 'load.*100% system calls'
	expect_text out 'peak 200 MiB'
	exits_with 0 annotate main new.gmon
	expect_text out 'of it kernel +of it faults'
	expect_text out '1.21 ±0.08 +0.80 ±0.06'
}

test_older_files_are_unknown() {
	stored old.gmon 800 "$as_older"
	stored new.gmon 800 '$a set pid 200'
	exits_with 0 report --json old.gmon
	expect_json "alone" '[.kernel_seconds, .memory[], (.functions[] | .self_kernel_seconds, .total_fault_seconds)] | unique' '[null]'
	exits_with 0 report --json old.gmon new.gmon
	expect_json "beside a newer" '[.kernel_seconds, .memory[], .functions[].total_fault_seconds] | unique' '[null]'
	exits_with 0 diff --all old.gmon new.gmon
	expect_text out 'Kernel time is not compared'
	expect_no_text out 'in kernel|faults|memory'
	exits_with 0 diff --json old.gmon new.gmon
	expect_json "sides" '.whole | [.self_fault_seconds_before, .self_fault_seconds_after]' '[null,0.8]'
	exits_with 0 export --format callgrind old.gmon
	expect_text out '^events: Microseconds$'
}

test_diff() {
	stored before.gmon 100
	stored after.gmon 800
	exits_with 0 diff before.gmon after.gmon
	expect_text out '^Time in page faults went from 0.10.* to 0.8'
	expect_text out '^Peak memory went from 25.0 MiB to 200 MiB'
	expect_text out '^Page faults went from 100,007 to 800,007'
	expect_text out 'in kernel +in faults'
	exits_with 0 diff --json before.gmon after.gmon
	expect_json grow '.functions[] | select(.name == "grow") | [.self_fault_seconds_before, .self_fault_seconds_after]' '[0.1,0.8]'
	exits_with 0 diff --all after.gmon after.gmon
	expect_no_text out 'kernel|faults|memory'
}

test_exports() {
	stored new.gmon 800
	exits_with 0 export --format folded new.gmon
	expect_equal stacks "$(LC_ALL=C sort out | paste -s -d '|')" \
		'main;grow 200|main;grow;[page fault]_[k] 800|main;load;[system call]_[k] 400|main;sum 990|main;sum;[interrupt]_[k] 10'
	exits_with 0 export --format callgrind new.gmon
	expect_text out '^summary: 2400000 1210000 800000$'
	expect_text out '^0 1000000 800000 800000$'
	exits_with 0 export --format firefox new.gmon
	expect_json "milliseconds in faults" '.shared as $s | .meta.categories as $kinds | [.threads[].samples | range(.length) as $i |
		select($kinds[$s.frameTable.category[$s.stackTable.frame[.stack[$i]]]].name == "Page fault").weight[$i]] | add | round' 800
	gmon export --format pprof new.gmon | gzip -d >out
	expect_equal "pprof's types and labels" "$(grep -oaE 'kernel|peak 200 MiB|page fault|system call' out | LC_ALL=C sort -u | paste -s -d '|')" \
		'kernel|page fault|peak 200 MiB|system call'
}
