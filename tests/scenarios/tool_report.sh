# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# Reading a profile: report, threads, gprof, split, merge and dump.

# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"

test_total_time_comes_from_stacks() {
	profile outside glibc unequal
	expect_near heavy "$(reported total_seconds heavy_caller)" 0.54
	expect_near frequent "$(reported total_seconds frequent_caller)" 0.06
	gmon report --all >out
	expect_text out '^CPU time .* sampled .* in the profiler .* unexplained'
	expect_text out ' 60 .* called by frequent_caller'
	gmon report --lines >out
	expect_text out 'subject\.h:[0-9]+ in work'
}

test_threads_and_filters() {
	needs_tool
	build sampling glibc
	# A sleep can overrun by any amount, but cannot outlast the run.
	local before after
	read -r before _ </proc/uptime
	gmon run -q -- ./app sleeper
	read -r after _ </proc/uptime
	gmon threads --json >threads.json
	expect_between "dozer's sleep" "$(jq '.threads[] | select(.name == "dozer").blocked_seconds' threads.json)" 0.34 "$after - $before + 0.02"
	expect_near "worker's CPU" "$(jq '.threads[] | select(.name == "worker").cpu_seconds' threads.json)" 0.4
	expect_equal "calls in one thread" "$(reported calls doze_or_work --thread 'doz*')" 1
	expect_equal "calls in one process" "$(reported calls doze_or_work --process app)" 2
	expect_equal "calls in another module" "$(reported calls doze_or_work --module libc)" 0
	refused "no thread matches 'nobody'" report --thread nobody
}

test_names() {
	profile names glibc
	expect_near "a clone" "$(reported total_seconds solve.isra.0)" 0.3
	gmon gprof -b -p app >out
	expect_text out ' 1 .* solve\.isra\.0'
	expect_equal "a hostile name" "$(reported calls '</script><b>x;y')" 1
	gmon threads >out
	expect_equal "escape codes" "$(tr -cd '\033\377' <out)" ""
	gmon threads --json | jq -e '.threads[0].name | startswith("../\u001b")'
	gmon split --by thread -o parts >out
	expect_equal "files" "$(find . -name '*.gmon.out' -printf '%h')" ./parts
	profile languages.cc pie
	expect_equal "demangled" "$(reported calls 'int shapes::area<int>(int)')" 400
}

test_chosen_functions() {
	needs_tool
	echo 'namespace { __attribute__((noipa)) void inner(int) {} }
		__attribute__((noipa)) void outer() { inner(1); asm(""); }
		int main() { outer(); }' >nested.cc
	profile ./nested.cc glibc
	gmon report --function '*::inner' >out 2>err
	expect_text out 'called by outer'
	for option in --arcs --lines; do
		gmon report --json --function outer $option 2>err | jq -c '[.functions[].name] | unique' >out
		expect_equal "rows with $option" "$(cat out)" '["outer()"]'
	done
	refused "no function .* matches 'nobody'" report --json --function nobody
}

test_tail_calls() {
	needs_reader
	build names
	run_quietly GMON_DETAIL=gmon.data
	gmon report --json --arcs | jq -r '.arcs[] | select(.callee | endswith("_link")) | "\(.caller) \(.callee) \(.calls)"' | sort >out
	expect_equal arcs "$(xargs <out)" "first_link middle_link 50 main first_link 50 middle_link last_link 50"
}

# Of 16 calls in a row, one ends just where glibc's rounding puts the next.
test_no_tail_calls_are_made_up_after_a_merge() {
	needs_tool
	{
		printf '__attribute__((noipa)) void f%d(void) {}\n' {0..16}
		echo 'int main(void) {' && printf 'f%d();\n' {0..16} && echo '}'
	} >row.c
	build ./row.c glibc
	run_quietly
	gmon merge -o sum gmon.out
	gmon report --json --arcs app sum 2>err | jq -c '[.arcs[].caller] | unique' >out
	expect_equal callers "$(cat out)" '["main"]'
}

test_stripped_code_and_debug_files() {
	needs_tool
	profile outside plain unequal
	local id address
	id=$(readelf -n app | awk '/Build ID/ { print $3 }')
	address=$(nm app | awk '$3 == "work" { sub(/^0+/, "", $1); print $1 }')
	mkdir -p "debug/.build-id/${id:0:2}"
	objcopy --only-keep-debug app "debug/.build-id/${id:0:2}/${id:2}.debug"
	strip app
	rm gmon.data/*.names
	expect_near "by address" "$(reported total_seconds "app+0x$address")" 0.6
	expect_near "by debug file" "$(reported total_seconds work --debug-dir debug)" 0.6
}

test_debug_links() {
	needs_tool
	mkdir .debug
	for id in sha1 none; do
		build endings glibc "-Wl,--build-id=$id"
		objcopy --only-keep-debug app .debug/app
		objcopy --strip-all --add-gnu-debuglink=.debug/app app
		gmon run -q -- ./app return >out
		expect_equal "calls with build id $id" "$(reported calls leaf)" 1000
	done
	objcopy --redefine-sym leaf=stale .debug/app
	expect_equal "calls by another build's name" "$(reported calls stale)" 0
}

test_explanations() {
	needs_tool
	profile habits plain nothing
	gmon report >out 2>err
	expect_equal "words on counts that were not asked for" "$(grep -c -e -pg err || true)" 0
	rm gmon.data/*.names
	build endings
	gmon report >out 2>err
	expect_text err 'app: it has been rebuilt since'
	rm app
	gmon report >out 2>err
	expect_text err 'app: No such file'
	gmon run -q true
	gmon report >out 2>err
	expect_text err 'too short'
	refused 'no scheduler log' sched
}

test_plain_files_from_glibc_too() {
	needs_tool
	for mode in glibc pie; do
		build outside $mode
		run_quietly unequal
		expect_equal calls "$(reported calls work app gmon.out)" 61
		expect_between "seconds against gprof" "$(reported self_seconds work app gmon.out) - $(flat seconds work)" -0.011 0.011
		mv gmon.out $mode.out
	done
	refused 'name that too' report pie.out
}

test_split() {
	profile sampling glibc sleeper
	gmon split --by thread -o parts >out
	expect_calls 'doze' 1 parts/dozer.*
	expect_calls 'work' 0 parts/dozer.*
	expect_seconds work 0.4 parts/worker.*
	compile libone.so gcc -pg -shared -fPIC -DNAME=in_one -DCALLS=100 "$tests/programs/plugin.c"
	profile host plain 1 300 ./libone.so
	gmon split --by module -o parts >out
	app=libone.so expect_calls 'leaf|entry' 101 parts/libone.so.gmon.out
	app=libone.so expect_seconds in_one 0.3 parts/libone.so.gmon.out
}

# With 9 bytes a function, made_up's addresses are last bytes, in a bin with the next function's first.
test_split_keeps_a_last_byte_in_its_function() {
	needs_reader
	size=9 functions app leaf never caller unused _start
	functions libone.so inner
	printf '%s\n' 'runs leaf 300' 'runs caller;inner 200' | made_up one/1.gmon app libone.so
	gmon split --by thread -o parts one >out
	app=app
	expect_equal seconds "$(for name in leaf caller 'never|unused'; do flat seconds "$name" parts/*; done | xargs)" \
		"0.300 0.200 0.000"
}

test_split_prints_commands_that_work() {
	profile endings glibc return
	for folder in 'a b' "it's" $'new\nline\\'; do
		gmon split --by thread -o "$folder" >commands
		bash commands >out
		expect_text out ' 1000 .* leaf'
	done
}

slow_merge() {
	needs_tool
	build outside glibc
	run_quietly unequal
	mv gmon.out glibc.out
	mode=preloaded run_quietly unequal
	gmon merge -o sum glibc.out gmon.out
	expect_calls work 122 sum
	expect_between "seconds" "$(flat seconds work sum) - $(flat seconds work glibc.out) - $(flat seconds work)" -0.03 0.03

	# Doubled until a bin would have wrapped.
	cp gmon.out sum
	for _ in {1..20}; do gmon merge -o sum sum sum; done
	expect_between "growth" "$(flat seconds work sum) / $(flat seconds work) / 2^20" 0.98 1.02
	expect_calls work $((61 << 20)) sum
}

test_merge_streams() {
	needs_tool
	build endings
	run_quietly return
	local files=()
	while ((${#files[@]} < 10000)); do files+=(gmon.out); done
	prlimit --data=20000000 gmon merge -o sum "${files[@]}"
	expect_calls leaf 10000000 sum
}

# Every option in every command's help is offered, and so are the words that an option takes.
test_completion() {
	needs_reader
	# shellcheck source=tool/completion/gmon
	. "$prefix/share/bash-completion/completions/gmon"
	offered() { COMP_WORDS=(gmon "$@") COMP_CWORD=$# && _gmon && echo "${COMPREPLY[*]}"; }
	local command
	for command in $(offered '' | tr ' ' '\n' | grep -v -e '^-' -e gprof); do
		expect_equal "options of $command" "$(offered "$command" --)" \
			"$(gmon "$command" --help | sed -n '/^Options:/,/^$/p' | cut -c 7- | grep -o '^--[a-z-]*' | xargs)"
	done
	expect_equal help "$(offered help dif)" diff
	expect_equal keys "$(offered report --sort p)" per-call
	expect_equal groups "$(offered threads --by r)" rank
	expect_equal limits "$(offered diff --fail-over t)" time=10%
}
