# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# Whatever was written or stored with release 0.1 keeps working.  What was linked with it is refused.

release=$tests/data/0.1

# Its stubs would misread today's tables, which they find through this gate.  An empty library of
# the same name stands in for its own.
test_stubs_are_refused() {
	echo 'long __libgmon_gate_1;' >old.c
	echo 'extern long __libgmon_gate_1; long *gate(void) { return &__libgmon_gate_1; }' >stub.c
	compile old.so gcc -shared -fPIC -Wl,-soname,libgmon.so.0 old.c
	compile libstub.so gcc -shared -fPIC stub.c ./old.so
	for stub in stub.c ./libstub.so; do
		build counting glibc -Wl,--no-as-needed "$stub" ./old.so "-Wl,-rpath,$libdir"
		run threads
		expect_status 127
		expect_text err 'undefined symbol: __libgmon_gate_1'
		[[ ! -e gmon.out ]] || fail "it wrote a profile"
	done
}

test_functions() {
	for mode in pie static; do
		build "$release/program.c" $mode -Werror
		run_quietly functions
		expect_calls leaf 30 dumped.out
		expect_calls leaf 530 first.out
		expect_calls leaf 6000
		while read -r seconds; do expect_near "seconds in a buffer" "$seconds" 0.1; done <out
		expect_equal buffers "$(wc -l <out)" 2
	done
}

# check_settings RUNNER, which runs ./app as run does.
check_settings() {
	build "$release/program.c"
	$1 GMON_OUT_PREFIX=p GMON_VERBOSE=1 GMON_HZ=100 GMON_SOURCE=timer two_threads
	expect_text err "wrote p.$(cat out)"
	expect_calls leaf 720 "p.$(cat out)"
	gprof -b -p app "p.$(cat out)" >listing
	expect_text listing 'counts as 0.01 seconds'
	SLURM_PROCID=3 $1 GMON_OUT=%e-%h-%r-%p-%% GMON_CLOCK=wall GMON_SOURCE=auto GMON_SCHED=1 GMON_DETAIL=log two_threads
	expect_between "seconds in doze" "$(flat seconds doze "app-$(uname -n)-3-$(cat out)-%")" 0.06 1
	expect_equal marks "$(gmon sched --json "log/app.$(cat out).gmon" | jq '[.threads[].marks] | add')" 1
	$1 GMON_OUTSIDE=caller GMON_CLOCK=cpu in_library
	expect_seconds in_library 0.1
	$1 GMON_OUTSIDE=drop GMON_SOURCE=perf in_library
	expect_between "seconds in in_library" "$(flat seconds in_library)" 0 0.03
	$1 GMON_INTERVAL=10ms killed
	expect_status 137
	expect_calls leaf 8
}

test_settings() {
	needs_tool
	check_settings run
}

# Gives each setting to gmon run, as the option of the same name.
run_with_options() {
	local options=() name
	while (($# > 1)); do
		name=${1%%=*} name=${name#GMON_} name=${name,,}
		options+=("--${name/_/-}")
		[[ $1 == *=1 ]] || options+=("${1#*=}")
		shift
	done
	wrapper=(gmon run --quiet "${options[@]}" --)
	run "$1"
}

test_options_of_run() {
	needs_tool
	check_settings run_with_options
	gmon run -q -v -o short -F 50 -i 5 -- ./app two_threads >out 2>err
	expect_text err 'wrote .*short/app'
	expect_equal rate "$(gmon report --json short | jq .rate)" 50
}

test_stored_figures() {
	needs_reader
	"$tests/unhex" <"$release/detail.hex" >stored.gmon
	grep -v -e '^#' -e '^report --diff' "$release/figures" >figures
	expect_between pieces "$(wc -l <figures)" 40 100
	expect_figures
	gmon sched --json stored.gmon 2>err | jq -r .finding >out
	expect_text out 'solver.* 21 '
}

# Objects may gain fields, and lists may gain items.
expect_figures() {
	local command
	cut -d'|' -f1 figures | uniq | while read -r command; do
		# shellcheck disable=SC2086 # it is words
		gmon $command --json >today.json 2>err
		grep -F "$command|" figures | cut -d'|' -f2- | jq -c --slurpfile today today.json '
			def holds($old): . as $new | type == ($old | type) and
				if type == "object" then all($old | keys[]; . as $key | ($new | has($key)) and ($new[$key] | holds($old[$key])))
				elif type == "array" then all($old[]; . as $item | any($new[]; holds($item)))
				elif type == "number" then (. - $old | fabs) < 1e-9
				else . == $old end;
			select(. as $old | $today[0] | holds($old) | not)' >changed
		expect_equal "what gmon $command no longer says" "$(cat changed)" ""
	done
}

# says PATTERN ARGUMENT... runs gmon with the long options, and again with the short ones.
says() {
	local shorts=(thread t process p module m function f lines l limit n all a worst n format f output o by b help h)
	local words=("${@:2}") i
	gmon "${words[@]}" >out 2>err || fail "gmon ${words[*]}: $(cat err)"
	expect_text out "$1"
	for ((i = 0; i < ${#shorts[@]}; i += 2)); do words=("${words[@]/#--${shorts[i]}/-${shorts[i + 1]}}"); done
	gmon "${words[@]}" 2>err | cmp - out
}

lacks() { ! grep -Eq -- "$1" out || fail "'$1' should not be in: $(head -c 600 out)"; }

test_options_of_readers() {
	needs_tool
	build "$release/program.c"
	gmon run -q --sched -- ./app two_threads >out
	local one=(--thread solver --process app)
	says ' 700 .*leaf' report "${one[@]}" --all --debug-dir .
	says '"leaf"' report --module app --json
	lacks start_thread
	says 'and [0-9]+ more' report --limit 1
	says 'solve' report --function leaf
	says 'subject\.h:[0-9]+' report --lines
	says '"arcs"' report --json --arcs
	says 'leaf .* 720' report app gmon.out
	says '"solver"' threads "${one[@]}" --json
	lacks '"name": ?"app"'
	says solver sched "${one[@]}" --worst 2 --all --debug-dir .
	says '"preemptions": ?0,' sched "${one[@]}" --json --from 100 --to 101
	says 'solve;work' export --format folded "${one[@]}" --debug-dir .
	lacks main
	says '^events:' export --format callgrind
	says '"traceEvents"' export --format trace
	says '<script' export --format html
	gmon export --format pprof --output long.gz
	gmon export -f pprof -o short.gz
	gzip -t long.gz short.gz
	says gprof split --by thread --output threads "${one[@]}"
	expect_calls leaf 700 threads/*
	says '"files"' split --by module --output modules --json
	says '"inputs": ?2' merge --output sum.out --json gmon.out threads/*
	gmon merge -o sum.out sum.out gmon.out 2>err
	expect_calls leaf 2140 sum.out
	says '^arc .*count=700' dump gmon.out
	says ' 720 .*leaf' gprof -b -p app gmon.out
	GPROF='echo' says 'app gmon.out' gprof -l app gmon.out
	for command in run report threads sched export split merge dump gprof; do says "Usage: gmon $command" $command --help; done
}
