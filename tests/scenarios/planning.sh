# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# Making plans for gmon run --count: the cache's limit, several CPUs, and progress.

# shellcheck source=tests/scenarios/patching_lib.sh
. "$tests/scenarios/patching_lib.sh"

count_plans() { find "$GMON_CACHE" -name '*.plan*' | wc -l; }

test_the_cache_keeps_its_limit_and_what_is_in_use() {
	needs_planner
	export GMON_CACHE=$scratch/plans
	mkdir -m 700 "$GMON_CACHE"
	build counting plain
	truncate -s 1G "$GMON_CACHE/1-1.plan"
	counted churn 8
	expect_calls leaf 8
	expect_equal "plans beside one in use that fills the cache" "$(count_plans)" 1
	touch -a -d '1 hour ago' "$GMON_CACHE/1-1.plan"
	counted churn 8
	[[ ! -e $GMON_CACHE/1-1.plan ]] || fail "the old plan was not dropped"

	# With relatime, reading these would not show that they are used.
	touch -m -d '3 hours ago' "$GMON_CACHE"/*.plan
	touch -a -d '2 hours ago' "$GMON_CACHE"/*.plan
	counted churn 8
	expect_equal "plans that seem unused" "$(find "$GMON_CACHE" -name '*.plan' -amin +60 | wc -l)" 0
}

test_a_programs_files_are_planned_together() {
	needs_planner
	needs strace
	export GMON_CACHE=$scratch/plans
	compile libone.so gcc -shared -fPIC -DNAME=in_one -DCALLS=1000 "$tests/programs/plugin.c"
	compile libtwo.so gcc -shared -fPIC -DNAME=in_two -DCALLS=7 "$tests/programs/plugin.c"
	build counting plain -Wl,--no-as-needed -L. -lone -ltwo "-Wl,-rpath,$PWD"
	strace -f -qq -o execs -e trace=execve "$prefix/bin/gmon" run -q --no-names --count=one,two -- ./app churn 8
	expect_equal planners "$(grep -c '"plan"' execs)" 1
	expect_equal plans "$(count_plans)" 3
	expect_calls leaf 8
}

# What the holder leaves is another file's plan, so that it can be told from one that is made anew.
test_a_planner_waits_for_the_one_that_has_the_lock() {
	local lock
	needs_planner
	needs flock strace
	build counting plain
	compile libone.so gcc -shared -fPIC -DNAME=in_one -DCALLS=1000 "$tests/programs/plugin.c"
	gmon plan --for-runtime "$PWD/other" libone.so >/dev/null
	exec {lock}>kept.lock
	flock "$lock"
	strace -qq -o tries -e trace=flock "$prefix/bin/gmon" plan --for-runtime "$PWD/kept" app >given {lock}>&- &
	until grep -qs EAGAIN tries || [[ -s given ]]; do sleep 0.02; done
	cp -p other kept
	exec {lock}>&-
	wait $!
	cmp given other
	[[ ! -e kept.lock ]] || fail "the lock's file was left"
}

test_a_plan_is_the_same_on_one_cpu() {
	local cpu
	needs_planner
	needs taskset
	cpu=$(awk '$1 == "Cpus_allowed_list:" { print $2 + 0 }' /proc/self/status)
	gmon plan --for-runtime '' "$prefix/bin/gmon" >on_all
	taskset -c "$cpu" "$prefix/bin/gmon" plan --for-runtime '' "$prefix/bin/gmon" >on_one
	expect_between "bytes of plan" "$(wc -c <on_all)" 300000 100000000
	cmp on_all on_one
}

slow_progress_goes_to_the_terminal_alone() {
	local large
	needs_planner
	needs script
	large=$(gcc -print-prog-name=cc1)
	GMON_CACHE='' TERM=xterm script -qec "$prefix/bin/gmon run --no-names --count -- sh -c '$large -quiet /dev/null -o /dev/null 2>own'" /dev/null >out
	expect_text out 'planning patches for cc1: [0-9]+%'
	expect_equal "the program's standard error" "$(cat own)" ""
}
