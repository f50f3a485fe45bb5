# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# Times go to the right call, thread and moment, and are possible.

# shellcheck source=tests/scenarios/patching_lib.sh
. "$tests/scenarios/patching_lib.sh"

# sliced SECONDS ITEM... prints the file of a process that has slices.  In an item, 5ms is 5000000.
sliced() {
	printf 'GMONDTL\n\2'
	printf '%s\n' "1 7 1 0 0 ${1}000000000 250 0 1 0 0 0 0 0 1|app" "${@:2}" | sed 's/\([0-9]\)ms/\1000000/g' | detail_file | tail -c +10
}

# The milliseconds that the first thread of ./a.gmon was running, waiting and blocked.
states() {
	gmon threads --json "$@" a.gmon 2>err | jq -c '.threads[0] | [.cpu_seconds, .runqueue_seconds, .blocked_seconds] | map(. * 1000 | round)'
}

test_a_fork_childs_time_is_not_the_parents_call() {
	needs_reader
	functions app main save write
	made_up run/parent.gmon app <<-END
		calls main;save 1
		runs main;save 10
	END
	made_up run/child.gmon app <<-END
		set pid 101
		runs main;save 20
		runs main;save;write 340
		calls save;write 2
	END
	gmon report --json --arcs --sort name run >out 2>err
	expect_json functions '.functions[1:][] | [.total_seconds, .self_seconds_per_call, .total_seconds_per_call]' '[0.37,0.01,0.01] [0.34,0.17,0.17]'
	expect_json arcs '[.arcs[].total_seconds_per_call] | sort' '[0.01,0.17]'
	gmon report --all run >out 2>err
	expect_text out ' 1 +10 ±9 ms +10 ±9 ms +called by main$'
}

test_a_real_fork_child() {
	needs_native "a fork child's samples"
	profile times pie saves
	expect_near "its total" "$(reported total_seconds start_saving)" 0.3
	expect_between "its call" "$(reported total_seconds_per_call start_saving)" 0 0.1
	expect_between "with inlined code" "$(reported total_seconds_per_call start_saving --inline)" 0 0.1
	expect_near "the child's own call" "$(reported total_seconds_per_call work)" 0.3
}

test_counted_jumps_behind_a_pointer() {
	needs_planner
	build times plain
	GMON_CACHE=$scratch/plans gmon run -q --count -- ./app jumps 0 2>err
	expect_equal calls "$(reported calls get)" 1
	expect_near get "$(reported total_seconds get)" 0.15
	expect_near middle "$(reported total_seconds middle)" 0.15
	GMON_CACHE=$scratch/plans gmon run -q --count -- ./app jumps 0 1 2>err
	expect_between "the most of one of two" "$(reported total_seconds get) + $(reported total_error_seconds get)" 0.13 0.6
}

test_no_false_bound_behind_a_pointer() {
	local name
	profile times pie jumps 0 1 2
	for name in get middle fetch forward; do
		expect_between "the most that $name may have" "$(reported total_seconds $name) + $(reported total_error_seconds $name)" 0.13 0.7
	done
	expect_between "the error of what they jump to" "$(reported total_error_seconds shared)" 0 0.15
}

# jumpers COUNT makes ./app, whose functions f1 to fCOUNT each end in a jump through a pointer, and
# a.gmon, in which each has 10 samples under one call site.
jumpers() {
	needs_reader
	[[ $("${CROSS}gcc" -dumpmachine) == x86_64* ]] || skip "needs x86-64"
	seq 0 "$1" | awk '{ printf ".type f%d, @function\nf%d: .fill 14, 1, 0x90\njmp *%%rax\n.size f%d, 16\n", $1, $1, $1 }' |
		"${CROSS}gcc" -x assembler -nostdlib -shared - -o app
	seq "$1" | awk '{ print "runs f0;f" $1, 10 }' | made_up a.gmon app
}

test_many_jumpers_behind_one_site() {
	jumpers 10000
	# A list for each of them would take 800 MB.
	(
		[[ -n $EMULATOR ]] || ldd "$prefix/bin/gmon" | grep -q 'san\.so' || ulimit -d 400000
		gmon report --json -f f7 a.gmon >out 2>err
	)
	expect_between "the most that one may have" "$(jq '.functions[0] | .total_seconds + .total_error_seconds' out)" 100 101
}

test_report_and_diff_agree_on_a_suspect() {
	jumpers 100
	gmon report -f f7 a.gmon >out 2>err
	expect_text out '^ *<1\.1 +1% +f7$'
	gmon diff --json --all a.gmon a.gmon >out 2>err
	expect_between "its error" "$(jq '.functions[] | select(.name == "f7") | .total_error_seconds_after' out)" 0.99 1.1
}

# Whether the time per call of FUNCTION is left out, or its interval holds SECONDS.
holds_per_call() {
	gmon report --json "${@:3}" 2>err | jq -r --arg name "$1" --argjson truth "$2" '.functions[] | select(.name == $name) |
		if .total_seconds_per_call then (.total_seconds_per_call - $truth | fabs) <= .total_error_seconds_per_call else "none" end'
}

test_time_per_call_in_a_part_of_the_run() {
	needs_reader
	functions app main once often
	made_up a.gmon app <<-END
		set paused_ns 400000000
		calls main;once 1
		runs main;once 600
		calls main;often 1000
		runs main;often 1000
	END
	expect_equal "a call that a pause may have cut" "$(holds_per_call once 1 a.gmon)" none
	expect_equal "many calls" "$(holds_per_call often 0.001 a.gmon)" true

	# One slice of a second, with 127 samples and as many calls.
	local often
	often=$("${CROSS}nm" -t d app | awk '$3 == "often" { print $1 + 8 }')
	sliced 1 "2|$PWD/app" '3 1 7 0 1000ms 1000ms 1000ms|app' "4 0 1 $often" '9 0 1' "9 2 1 $often 1 $often" \
		$'10 1 0 1000ms 1000ms 1000ms 0|\2\x7f\4\x7f' >b.gmon
	expect_equal "most of a slice" "$(holds_per_call often 0.004 --to 0.7 b.gmon)" true
	expect_equal "little of it" "$(holds_per_call often 0.004 --from 0.45 --to 0.55 b.gmon)" none
}

test_a_range_without_samples() {
	needs_reader
	sliced 1 '3 1 7 0 1000ms 20ms 20ms|app' '10 1 0 20ms 20ms 20ms 0' >a.gmon
	gmon report --from 0.5 a.gmon >out 2>err
	expect_text err 'no samples in this range'
}

test_recursion_in_callgrind() {
	needs_reader
	needs callgrind_annotate
	functions app main even odd again
	made_up a.gmon app <<-END
		runs main;even;odd;even;odd 300
		runs main;even 100
		runs main;again;again;again 50
	END
	gmon export --format callgrind a.gmon >callgrind.out 2>err
	callgrind_annotate --inclusive=yes --auto=no callgrind.out | tr -d , >out
	expect_equal inclusive "$(awk '/:(main|even|odd|again) / { print $1 }' out | xargs)" '450000 400000 300000 50000'
	expect_equal "calls of even" "$(callgrind_annotate --tree=calling --threshold=100 --auto=no callgrind.out | grep -c '> .*:even ')" 2
}

test_a_stored_thread_without_a_start() {
	needs_reader
	sliced 2 '3 1 7 0 2000ms 300ms 300ms 0 100ms 1506000ms|app' >a.gmon
	expect_equal times "$(states)" '[300,100,1600]'
}

test_a_thread_that_is_found_before_it_runs() {
	needs_native "threads made by clone()"
	profile times plain unstarted
	gmon dump gmon.data/*.gmon | grep '^thread ' >out
	expect_between threads "$(wc -l <out)" 3 42
	expect_no_text out 'started_ns=0 '
}

test_a_wait_is_spread_over_its_slices() {
	needs_reader
	sliced 1 '3 1 7 0 1000ms 25ms 25ms 0 41ms 934ms|app' '10 1 0 20ms 20ms 20ms 0' '10 1 100ms 110ms 5ms 5ms 41ms' >a.gmon
	expect_equal "where it ended" "$(states --from 0.1 --to 0.11)" '[5,5,0]'
	expect_equal "before that" "$(states --from 0.06 --to 0.1)" '[0,36,4]'
	expect_equal "in a part of a slice" "$(states --from 0.001 --to 0.003)" '[2,0,0]'
}

test_the_log_places_a_wait() {
	needs_reader
	sliced 1 '3 1 7 0 1000ms 30ms 30ms 0 70ms 900ms|app' '10 1 0 1000ms 30ms 30ms 70ms' \
		'8 0 1 0 0' '8 1 1 10ms 0' '8 0 1 60ms 0' '8 2 1 70ms 0' '8 0 1 500ms 0' '8 8 1 505ms 70ms' '8 1 1 510ms 0' >a.gmon
	expect_equal preempted "$(states --from 0.02 --to 0.03)" '[0,10,0]'
	expect_equal woken "$(states --from 0.47 --to 0.505)" '[5,20,10]'
	expect_equal "with a wait that never ended" "$(states)" '[30,560,410]'
	gmon sched --json --from 0.02 --to 0.03 a.gmon >out
	expect_json "a wait that began before" '.threads[] | [.lost_seconds, .preemptions]' '[0.01,1]'
	gmon sched --json --to 0.03 a.gmon >out
	expect_json "one that ended after" '.threads[].lost_seconds' 0.02
}

# In each part, the states add up to a life that fits; and three parts that meet, to the whole.
# shellcheck disable=SC2016 # jq's variables
POSSIBLE='
	def near($other): (. - $other | fabs) < 1e-6;
	def need($what; condition): if condition then empty else "\($what): \(tojson)" end;
	def life: .cpu_seconds + .runqueue_seconds + .blocked_seconds;
	def sampled: [.functions[].self_seconds] | add // 0;
	. as [$whole, $report] | [.[2:] | range(0; length; 4) as $i | .[$i:$i + 4]] as $parts |
	($parts[] as [$span, $threads, $figures, $sched] |
		($threads.threads[] | need("life"; life <= $span + 1e-6), need("running"; .user_seconds + .kernel_seconds - .cpu_seconds | near(0))),
		($sched.threads[] | need("log"; ([.cpus[].seconds] | add) + .lost_seconds + .wakeup_wait_seconds <= $span + 1e-6)),
		($figures.functions[] | need("function"; .self_seconds <= .total_seconds + 1e-9 and .total_seconds <= ($figures | sampled) + 1e-9),
			need("samples"; .self_seconds - .self_error_seconds <= $span * ($threads.threads | length)))),
	($whole.threads | keys[] as $i | ("cpu_seconds", "runqueue_seconds", "blocked_seconds") as $key |
		[.[$i][$key], ([$parts[][1].threads[] | select(.tid == $whole.threads[$i].tid)[$key]] | add)] | need($key; .[0] - .[1] | near(0))),
	([$report, $parts[][2]] | (map(sampled), map([.functions[].calls] | add // 0)) | need("parts"; 2 * .[0] - add | near(0)))'

# check_ranges COUNT
check_ranges() {
	needs_tool
	build times
	local run length from to edges thread=() threads=('*' steady bursts 'sleeper,app')
	gmon run -q -o plain -- ./app crowd 2>err
	gmon run -q -o wall --clock wall -- ./app crowd 2>err
	gmon run -q -o logged --sched -- ./app crowd 2>err
	$GUEST "$(helper refuse)" perf gmon run -q -o polled --sched -- ./app crowd 2>err
	RANDOM=21
	for run in plain wall logged polled; do
		length=$(gmon dump $run/*.gmon | sed -n 's/^process .* elapsed_ns=\([0-9]*\)... .*/\1/p')
		for _ in $(seq "$1"); do
			from=$((1 + length * RANDOM * 9 / 327680))
			to=$((from + 1 + (length - from - 1) * RANDOM / 32768 / 10 ** (RANDOM % 3)))
			thread=(--json --thread "${threads[RANDOM % 4]}" "$run")
			{
				gmon threads "${thread[@]}" && gmon report "${thread[@]}"
				for edges in 0:$from $from:$to $to:$((length + 1000)); do
					set -- --from "${edges%:*}e-6" --to "${edges#*:}e-6" "${thread[@]}"
					echo "$((${edges#*:} - ${edges%:*}))e-6"
					gmon threads "$@" && gmon report "$@"
					if [[ $run == logged || $run == polled ]]; then gmon sched "$@"; else echo '{"threads":[]}'; fi
				done
			} 2>err | jq -rs "$POSSIBLE" >out
			expect_equal "impossible figures from $from to $to us in ${thread[*]}" "$(cat out)" ""
		done
	done
}

slow_random_ranges_are_possible() { check_ranges 3; }
stress_random_ranges_are_possible() { check_ranges "${RANGES:-50}"; }

test_a_faked_clock() {
	needs_tool
	needs faketime
	build times plain
	local shift
	for shift in -400d +400d; do
		faketime -f $shift gmon run -q --sched -- ./app marks 2>err
		gmon report --json >out 2>err
		expect_json "warnings at $shift" '[.warnings[].kind | select(test("unprofiled|mixed"))]' '[]'
		expect_between "unprofiled at $shift" "$(jq .balance.unprofiled_seconds out)" 0 0.1
		expect_near "between marks at $shift" "$(reported self_seconds work --between begin,end)" 0.2
	done
}

test_a_step_of_the_wall_clock() {
	needs_reader
	local wall
	for wall in 100000000000 900000000000; do
		mkdir $wall
		{ echo GMONRUN && echo '1 500000000000 503000000000 2000000000|host' | detail_file; } >$wall/.a.run
		echo '1 7 1 500010000000 10000000 2900000000 250 0 1 0 1000000000|first|host' | detail_file >$wall/7.gmon
		echo "1 8 7 $wall 1000000000 1000000000 250 0 1 0 1000000000|second|host" | detail_file >$wall/8.gmon
		gmon report --json $wall >out 2>err
		expect_json "after a step to $wall" '[.balance.unprofiled_seconds, (.warnings[].kind | select(test("unprofiled|mixed")))]' '[0]'
	done
}

test_one_warning_for_skewed_samples() {
	needs_reader
	printf '%s\n' '1 7 1 0 0 2000000000 250 0 1 0 1000000000 400000000|app' '3 1 7 0 2000000000 1000000000 0 0 0 0 0 600000000|app' \
		'7 1|thread-in-step|thread(s) have unreliable times: they ran in step' | detail_file >a.gmon
	gmon report --json a.gmon >out 2>err
	expect_json "warnings and losses" '[.warnings[].kind], [.losses[].kind]' '["unreliable"] ["thread-in-step"]'
	expect_text err '0\.60 s of CPU time .* they ran in step$'
}
