# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# All the CPU time of a run is either in a profile, or said to be in none.

# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"

balance() { gmon report --json 2>/dev/null | jq ".balance.$1"; }

# expect_unprofiled SECONDS WHY has gmon run, which has written ./err, and gmon report agree.
expect_unprofiled() {
	expect_near "unprofiled time" "$(balance unprofiled_seconds)" "$1"
	gmon report --all >out 2>report.err
	for file in err report.err; do
		expect_text $file 'of CPU time is in no profile'
		expect_text $file "app \(1 process\) has at least .* s of it: .*$2"
	done
}

test_static_child() {
	needs_tool
	build burner plain -static
	gmon run -- sh -c './app 250; true' 2>err
	expect_unprofiled 0.25 'statically linked'
}

test_child_without_the_environment() {
	needs_tool
	build burner plain
	gmon run -- sh -c 'env -i ./app 250; true' 2>err
	expect_unprofiled 0.25 'without LD_PRELOAD'
}

test_child_that_is_killed() {
	needs_tool
	build burner plain
	gmon run -- sh -c './app 200 kill; true' 2>err
	expect_unprofiled 0.2 'killed by SIGKILL'
}

test_orphan() {
	needs_tool
	build burner plain -static
	gmon run -- sh -c './app 250 orphan | cat' 2>err
	expect_unprofiled 0.25 'statically linked'
}

test_profiled_child_is_not_counted_twice() {
	needs_tool
	build burner plain
	gmon run -- sh -c 'env ./app 150; exec ./app 150' 2>err
	expect_near "profiled time" "$(balance cpu_seconds)" 0.3
	expect_between "unprofiled time" "$(balance unprofiled_seconds)" 0 0.04
	expect_equal "lines said" "$(wc -l <err)" 1
}

# A shell leaves the command of a process substitution as a child of what it then runs.
test_earlier_children_are_no_part_of_the_run() {
	needs_tool
	build burner plain -static
	sh -c 'mkfifo pipe; ./app 200 >pipe & exec gmon run -q -- cat pipe'
	expect_between "unprofiled time" "$(balance unprofiled_seconds)" 0 0.04
}

test_process_that_outlives_the_command() {
	needs_tool
	build burner plain
	mkfifo go ready ended
	cat ended >out &
	exec 3<>go
	gmon run -- sh -c './app 200 linger <go >ready 2>ended & cat ready' 2>err
	expect_unprofiled 0.2 'still running'
	echo >&3
	wait $!
	expect_near "profiled time in the end" "$(balance cpu_seconds)" 0.4
	expect_between "unprofiled time in the end" "$(balance unprofiled_seconds)" 0 0.04
}

# Without its run's id, only its start shows that.
test_process_left_by_an_earlier_run() {
	needs_tool
	build burner plain
	mkfifo go ready ended
	cat ended >out &
	exec 3<>go
	gmon run -q -- sh -c 'GMON_RUN= ./app 30 linger <go >ready 2>ended & cat ready'
	gmon run -q -- true
	echo >&3
	wait $!
	gmon report --all >out 2>err
	expect_text err '1 of these processes began before the run did'
}

# The shell's own count of its children's time is the kernel's, and so the right value.
run_true() {
	needs_tool
	gmon run -- bash -c "for _ in {1..$1}; do /bin/true; done; times" >times.out 2>err
	local truth
	truth=$(tr -c '0-9.\n' ' ' <times.out | awk '{ sum += $1 * 60 + $2 + $3 * 60 + $4 } END { print sum }')
	expect_near "profiled and unprofiled time" "$(balance 'cpu_seconds + .balance.unprofiled_seconds')" "$truth"
	expect_text err 'in no profile: mostly start-up'
	gmon report --all >out 2>err
	expect_text err "true \($1 processes\) has at least .* s of it: it takes that long to start"
}

test_very_short_children() { run_true 300; }
stress_very_short_children() { run_true 2000; }

test_child_in_go() {
	needs_tool
	needs go
	cat >app.go <<-'END'
		package main

		import "syscall"

		func main() {
			var used syscall.Rusage
			for used.Utime.Nano()+used.Stime.Nano() < 250e6 {
				syscall.Getrusage(syscall.RUSAGE_SELF, &used)
			}
		}
	END
	GOCACHE=$cache/go GOFLAGS='' go build -o app app.go
	gmon run -- sh -c './app; true' 2>err
	expect_unprofiled 0.25 'written in Go'
}

test_without_gmon_run() {
	needs_tool
	build burner plain -static
	GMON_DETAIL=gmon.data LD_PRELOAD=$library sh -c './app 200; true'
	expect_near "unprofiled time" "$(balance unprofiled_seconds)" 0.2
}

test_report_says_why_there_is_nothing() {
	needs_tool
	build burner plain -static
	gmon run -- ./app 1 2>err
	refused 'gmon.data holds no profile of app: it is statically linked' report
}
