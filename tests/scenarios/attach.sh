# shellcheck shell=bash disable=SC2154,SC2034,SC2016 # variables are shared with lib.sh
# gmon attach, and gmon top on a process that has no libgmon.

# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"

# The command that runs the program and gmon as their user.
as=()

as_ordinary_user() {
	[[ $EUID == 0 ]] || return 0
	as=(setpriv --reuid 65534 --regid 65534 --clear-groups)
	cp "$prefix/bin/gmon" "$scratch"
	PATH=$scratch:$PATH
	"${as[@]}" "$(helper refuse)" || skip "needs perf events"
}

until_true() { until "$@"; do sleep 0.02; done; }

# start COMMAND... sets $pid.
start() {
	needs_perf
	needs_tool
	rm -f ready go
	$GUEST "${as[@]}" sh -c 'echo $$ >pid && exec "$@"' - "$@" &
	started=$!
	until_true test -e ready
	pid=$(cat pid)
	rm pid
}

# attach [OPTION...] returns once it is sampling, and sets $sampler.
attach() {
	rm -f said
	"${as[@]}" gmon attach "$@" "$pid" 2>said &
	sampler=$!
	until_true grep -qs '^gmon: ' said
	expect_text said '^gmon: sampling'
}

watch_to_the_end() {
	attach
	touch go
	wait "$started"
	wait "$sampler"
}

expect_total() { expect_near "seconds under $1" "$(reported total_seconds "$1" "${@:3}")" "$2"; }

check_threads() {
	start ./app threads
	watch_to_the_end
	rm app
	expect_total start_early 0.3
	expect_total start_late 0.4
}

test_threads_old_and_new() {
	build running plain -fomit-frame-pointer
	cp app kept
	check_threads
	gmon report --json >out 2>err
	expect_json "what it warns of" '[.warnings[].kind]' '["no-calls"]'
	expect_near "the balance" "$(jq .balance.sampled_seconds out)" "$(jq .balance.cpu_seconds out)"
	expect_near "the kernel's total" "$(jq .balance.cpu_seconds out)" 0.7
	expect_near "the threads' total" "$(gmon threads --json | jq '[.threads[].cpu_seconds] | add')" 0.7

	local born
	born=$(gmon dump --json | jq '[.records[] | select(.type == "thread").started_ns] | max / 1e9')
	expect_total late 0.4 --from "$born"
	expect_total early 0.3 --to "$born"
	app=kept
	gmon split --by module -o parts >out
	expect_seconds late 0.4 parts/app.gmon.out
	gmon report --sort calls >out 2>err
	expect_text err 'needs call counts, and gmon attach records none'
	expect_text out ' late '
	gmon doctor gmon.data >out
	expect_text out 'sampled from outside'
	for format in folded pprof callgrind html firefox; do gmon export --format $format -o exported 2>err; done
}

test_samples_in_an_epilogue_keep_their_callers() {
	build running plain -fno-omit-frame-pointer
	start ./app small_calls
	watch_to_the_end
	expect_near "seconds under main" "$(reported total_seconds main)" 0.5
}

test_shared_memory_stays_untouched() {
	as_ordinary_user
	build running plain
	start ./app shared_code
	gmon attach -q --duration 10ms "$pid"
	"${as[@]}" gmon attach -q --duration 10ms -o other "$pid"
	expect_between "KiB in memory" "$(awk '/^VmRSS/ { print $2 }' "/proc/$pid/status")" 1 20000
}

test_short_children_are_in_the_balance() {
	start sh -c 'touch ready; until [ -e go ]; do sleep 0.01; done; times >before
		for i in $(seq 300); do /bin/true; done; times >after; sleep 0.2'
	watch_to_the_end
	local used
	used=$(tr ms '  ' <before | cat - <(tr ms '  ' <after) | awk '{ sum += (NR > 2 ? 1 : -1) * ($2 + $4) } END { print sum }')
	expect_between "all the CPU time" "$(gmon report --json 2>err | jq '.balance | .cpu_seconds + .unprofiled_seconds')" "$used - 0.05" "$used + 0.5"
}

test_static_program() {
	build running plain -static
	check_threads
}

slow_musl_program() {
	needs musl-gcc
	for link in -static -pie; do
		musl-gcc -O2 $link -D_GNU_SOURCE -idirafter /usr/include "$tests/programs/running.c" -o app
		check_threads
		gmon report --json >out 2>err
		expect_between "the share of cut stacks" "$(jq .stacks_cut_share out)" 0 0.1
	done
}

# Neither has unwind tables: musl's strlen, and on aarch64 the vDSO and the PLT.
check_callers_of_the_system() {
	start ./app "$1"
	watch_to_the_end
	gmon export --format folded >stacks 2>err
	expect_near "seconds under main and $1" "$(awk -v path="main;$1[; ]" '$0 ~ path { sum += $NF } END { print sum / 250 }' stacks)" 0.3
}

test_callers_of_the_vdso() {
	local signing=()
	[[ ${CROSS:-$(uname -m)} != aarch64* ]] || signing=(-mbranch-protection=standard)
	build running plain "${signing[@]}"
	check_callers_of_the_system read_clock
}

slow_callers_of_a_leaf_in_musl() {
	needs musl-gcc
	musl-gcc -O2 -D_GNU_SOURCE -idirafter /usr/include "$tests/programs/running.c" -o app
	check_callers_of_the_system measure_text
}

# The map is in the process's own /tmp, under the pid that it has there.
test_perf_map_of_a_container() {
	unshare -Urmpf true 2>/dev/null || skip "needs user namespaces"
	build running plain
	start unshare -Urmpf --kill-child sh -c 'mount -t tmpfs none /tmp && exec ./app generated'
	pid=$(xargs <"/proc/$pid/task/$pid/children")
	gmon top -n 1 -i 0.5 -p "$pid" >out
	expect_text out ' compiled \(JIT\)'
	gmon attach -q --duration 0.5 "$pid"
	kill -KILL "$pid"
	gmon report --json >out 2>err
	expect_json "the hottest function" '.functions[0].name' '"compiled"'
}

slow_stripped_go_program() {
	needs go
	cat >main.go <<-'END'
		package main
		import ("os"; "syscall"; "time")
		var sum int
		func used() int64 { var usage syscall.Rusage; syscall.Getrusage(0, &usage); return usage.Utime.Nano() }
		//go:noinline
		func leaf() { for i := 0; i < 5000000; i++ { sum += sum >> 3 ^ i } }
		func main() {
			os.Create("ready")
			for _, problem := os.Stat("go"); problem != nil; _, problem = os.Stat("go") { time.Sleep(20 * time.Millisecond) }
			for end := used() + 500000000; used() < end; { leaf() }
		}
	END
	GOFLAGS='' go build -ldflags '-s -w' -o app main.go
	start ./app
	watch_to_the_end
	expect_total main.leaf 0.5
	expect_total main.main 0.5
	gmon annotate main.leaf >out 2>err
	expect_text err 'no source lines; build it without -ldflags'
}

# The collector works on a stack of the thread's own, above which lie words of earlier calls.
slow_go_stacks_end_where_they_switch() {
	needs go
	cat >main.go <<-'END'
		package main
		import ("os"; "runtime")
		func main() {
			os.Create("ready")
			for { runtime.GC() }
		}
	END
	GOFLAGS='' go build -o app main.go
	start ./app
	gmon attach -q -F 2000 --duration 0.5 "$pid"
	gmon export --format folded >stacks 2>err
	expect_text stacks '^runtime\.(systemstack|mcall)(\.abi0)?;'
	# On a crowded machine, few samples may be of the collector.
	if (($(awk '/^runtime\.systemstack/ { sum += $NF } END { print sum + 0 }' stacks) > 10)); then
		expect_text err "lack their goroutine's callers.* to call C$"
	fi
	expect_equal "stacks that go on" "$(grep -Ec ';runtime\.(systemstack|mcall)(\.abi0)?;runtime\.(gc|park)' stacks || true)" 0
}

test_new_children_and_their_programs() {
	build running plain
	cp app other
	start ./app children ./other
	watch_to_the_end
	expect_text said 'wrote gmon.data \(2 processes'
	gmon report >out 2>err
	expect_text out '^2 processes, 2 threads'
	expect_total in_child 0.3 --module app
	expect_total late 0.4 --module other
	expect_total main 0.7
	expect_near "the kernel's total" "$(gmon report --json 2>err | jq '.balance | .cpu_seconds + .unprofiled_seconds')" 0.7
}

build_with_plugins() {
	compile libone.so gcc -shared -fPIC -DNAME=in_one -DCALLS=1 "$tests/programs/plugin.c"
	compile libtwo.so gcc -shared -fPIC -DNAME=in_two -DCALLS=1 "$tests/programs/plugin.c"
	build running plain
}

# An ordinary user cannot open the library again, and only its exports are in memory.
test_deleted_files_and_later_libraries() {
	as_ordinary_user
	build_with_plugins
	[[ $(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null || true) == @(|0) ]] || skip "needs the right to trace"
	start ./app plugins ./libone.so ./libtwo.so
	rm app libone.so
	watch_to_the_end
	cat /dev/null >libtwo.so
	expect_total entry 0.3 --module libone
	expect_total in_two 0.3
	expect_total plugins 0.6
}

test_files_of_another_mount_namespace() {
	unshare -Urm true 2>/dev/null || skip "needs user namespaces"
	build_with_plugins
	mkdir inside
	start unshare -Urm sh -c 'mount -t tmpfs none inside && mv app lib*.so inside &&
		exec inside/app plugins inside/libone.so inside/libtwo.so'
	watch_to_the_end
	expect_total in_one 0.3
	expect_total in_two 0.3
	expect_total plugins 0.6
}

check_kernel_time() {
	build running plain
	start ./app kernel
	watch_to_the_end
	expect_total early 0.3
	gmon report --json >report.json 2>err
	expect_near "the threads' kernel time" "$(gmon threads --json | jq '[.threads[].kernel_seconds] | add')" 0.5
	if [[ $EUID == 0 && ${#as[@]} == 0 || $(cat /proc/sys/kernel/perf_event_paranoid) -lt 2 ]]; then
		expect_near "seconds in the kernel" "$(reported total_kernel_seconds in_kernel)" 0.5
		expect_between "faults there" "$(reported total_fault_seconds in_kernel)" 0 0.05
	else
		expect_between "seconds in in_kernel" "$(reported total_seconds in_kernel)" 0 0.05
		expect_near "seconds in no function" "$(jq .balance.unexplained_kernel_seconds report.json)" 0.5
		gmon report >out 2>&1
		expect_text out 'sampled \+ 0\.[45][0-9] s in the kernel'
	fi
}

test_kernel_time_with_the_tests_rights() { check_kernel_time; }
test_kernel_time_of_an_ordinary_user() { as_ordinary_user && check_kernel_time; }

test_deep_stacks_are_counted_as_cut() {
	build running plain
	start ./app half_deep
	watch_to_the_end
	expect_total deep 0.3
	expect_total main 0.3
	expect_near "the share of cut stacks" "$(gmon report --json 2>err | jq .stacks_cut_share)" 0.5
}

cpu_ticks() { cut -d ' ' -f 14 "/proc/$pid/stat"; }
has_used() { (($(cpu_ticks) >= $1)); }

test_lost_samples_are_counted() {
	build running plain
	# Before Linux 6.0, only a ring's next record tells of a loss.
	start taskset -c "$(awk '{ print $39 }' /proc/self/stat)" ./app crowd 0
	attach -F 5000
	kill -STOP "$sampler"
	until_true has_used $(($(cpu_ticks) + 40))
	kill -CONT "$sampler"
	until_true has_used $(($(cpu_ticks) + 20))
	kill -INT "$sampler"
	wait "$sampler"
	gmon dump --json >dump.json
	gmon report --json >out 2>err
	expect_near "sampled and lost seconds" \
		"$(jq .balance.sampled_seconds out) + $(jq '[.records[] | select(.name == "samples").count] | add / 5000' dump.json)" \
		"$(jq .balance.cpu_seconds out)"
	expect_text out 'no sample saw.*samples were lost'
}

test_failures_lose_nothing_and_leave_no_trace() {
	build running plain
	start ./app crowd 40
	gmon attach -q --duration 100ms "$pid"
	md5sum gmon.data/*.* >before
	attach
	kill -KILL "$sampler"
	refused 'there is no process 2147483647' attach 2147483647
	exits_with 2 attach app
	exits_with 2 attach --duration 0 "$pid"
	refused 'cannot write to none/here' attach -o none/here "$pid"
	(ulimit -n 64 && refused "take [0-9]+ descriptors.*ulimit -n" attach "$pid")
	"$(helper refuse)" perf gmon attach "$pid" 2>err && fail "it attached without perf events"
	expect_equal lines "$(wc -l <err)" 2
	expect_text err 'sudo.*perf_event_paranoid.*gmon run --paused'
	(ulimit -f 0 && ! gmon attach -q --duration 10ms "$pid" 2>&1) | cat >err
	expect_text err 'cannot write gmon.data/.*File too large'
	md5sum --quiet -c before
	expect_text "/proc/$pid/status" '^TracerPid:\s+0'
	as_ordinary_user
	"${as[@]}" gmon attach -o "$PWD" 1 2>err && fail "it attached to another user's process"
	expect_text err 'belongs to another user'
}

test_unlike_profiles_are_not_judged() {
	build running plain -s
	start ./app crowd 0
	gmon attach -q --duration 0.2 "$pid"
	gmon attach -q --duration 0.8 "$pid"
	exits_with 1 diff --fail-over time=10%
	expect_text out 'the same --duration'
	gmon split --by thread -o parts >out
	expect_text out '^gmon gprof .*/app '
	[[ $EUID == 0 ]] || return 0
	chmod 777 gmon.data
	as_ordinary_user
	"${as[@]}" gmon attach "$pid" 2>err && fail "it sampled, with no place for the last profile"
	expect_text err 'cannot write to gmon.data.old'
}

slow_two_thousand_threads() {
	as_ordinary_user
	build running plain
	start ./app crowd 2000
	(ulimit -S -n 1024 && ulimit -l 64 && "${as[@]}" gmon attach -q --duration 1 "$pid")
	gmon threads --json >out
	expect_json threads '.threads | length' 2001
	expect_near "seconds under late" "$(reported total_seconds late)" "$(jq '[.threads[].cpu_seconds] | add' out)"
}

test_top_of_any_process() {
	build running plain
	start ./app crowd 1
	gmon top --json -n 2 -i 0.5 -p "$pid" >out
	expect_equal tables "$(jq -s length out)" 2
	expect_near "seconds under crowd" "$(jq -s '[.[].functions[] | select(.name == "crowd").total_seconds] | add' out)" \
		"$(jq -s '[.[].threads[].cpu_seconds] | add' out)"
	gmon top -n 1 -i 0.1 "$pid" >out
	expect_text out 'Sampled from outside'
	expect_files ready
}

test_earlier_children_are_mentioned() {
	start sh -c 'sleep 60 & echo $! >child; : >ready; wait'
	gmon top -n 1 -i 0.1 -p "$pid" >out
	expect_text out "^1 earlier child.*pgrep -P $pid"
	gmon top -n 1 -i 0.1 -p "$pid" "$(cat child)" >out
	expect_text out ' 2 processes'
	expect_no_text out 'earlier child'
	gmon attach -q --duration 10ms -p "$pid"
	kill "$(cat child)"
	gmon report >out 2>err
	expect_text err "1 earlier child.*pgrep -P $pid"
	expect_no_text err 'higher -F'
}

is_stopped() { grep -q '^State:.T' "/proc/$pid/status"; }

test_tries_without_samples_keep_the_last_profile() {
	start sh -c 'touch ready; kill -STOP $$'
	until_true is_stopped
	sampled_from_outside gmon.data/app.gmon 1
	for _ in 1 2 3; do gmon attach -q --duration 10ms "$pid"; done
	kill -KILL "$pid"
	expect_equal "what is kept" "$(ls -A gmon.data.old)" app.gmon
	expect_equal "the last try" "$(echo gmon.data/*.gmon)" "gmon.data/sh.$pid.gmon"
}

test_top_needs_no_build_id() {
	build running plain -Wl,--build-id=none
	start ./app crowd 0
	gmon top -n 1 -i 0.3 -p "$pid" >out 2>err
	expect_text out ' late$'
	expect_no_text err 'build id'
}

# sampled_from_outside FILE RIGHTS [KERNEL_MS]: of 1 s, 0.4 s are in work, and 0.6 s in a system call.
# RIGHTS is as in gmon-detail(5).
sampled_from_outside() {
	[[ -e app ]] || functions app work 'main.(*Parser).rune'
	mkdir -p "$(dirname "$1")"
	local at kernel=${3:-600}000000
	mapfile -t at < <("${CROSS}nm" -n -t d app | awk '$2 == "t" { print $1 + 8 }')
	{
		echo "1 100 1 0 0 1000000000 1000 0 4 0 1000000000 $(($2 == 1 ? 1000 : 400))000000 0 0 0 0 0 0 0 0 0 0 0 0 $(($2 == 1)) 2 0 0 0 $2|app"
		printf '%s\n' "2|$PWD/app" "3 1 100 0 1000000000 1000000000 $((1000000000 - kernel)) $kernel|app" \
			"4 0 1 ${at[0]}" "4 0 1 ${at[1]}" '5 1 1 0 400 0 1'
		[[ $2 != 1 ]] || echo '5 1 2 0 600 0 2'
	} | detail_file >"$1"
}

test_profiles_of_user_code_alone() {
	needs_reader
	sampled_from_outside user.gmon 2
	sampled_from_outside root.gmon 1
	gmon report user.gmon >out 2>err
	expect_text out '100% below is 40% of the CPU time'
	expect_text out '1 page fault \('
	gmon report -f 'Parser).rune' root.gmon >out 2>err
	expect_no_text out 'Only user code'
	gmon diff --json user.gmon root.gmon >out 2>err
	expect_json verdicts '[.functions[].verdict]' '["same"]'
	expect_text err 'compared in user code only'
	exits_with 1 diff --fail-over time=10% user.gmon root.gmon
	sampled_from_outside ticks.gmon 2 350
	gmon report ticks.gmon >out 2>err
	expect_text err 'no sample saw 25%.*probably kernel time'
}

test_a_process_that_is_recording() {
	build running
	start env GMON_DETAIL="$PWD/own" ./app crowd 0
	gmon attach -q --duration 0.1 "$pid" 2>err
	expect_text err "already recording.*gmon ctl dump $PWD/own"
	gmon top --json -n 1 -i 0.2 -p "$pid" >out
	expect_json notes .notes '[]'
}
