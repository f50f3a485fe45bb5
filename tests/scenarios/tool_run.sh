# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# gmon run, and the conventions of every subcommand.

# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"

gmon_run() {
	status=0
	{ gmon run "$@" >out 2>err || status=$?; } 2>/dev/null
}

test_says_what_comes_next() {
	needs_tool
	build endings glibc
	gmon_run -- ./app return
	expect_text err 'wrote gmon.data \(1 process\) and gmon.out; next: gmon report'
	expect_calls leaf 1000
	expect_equal calls "$(reported calls leaf)" 1000
}

test_passes_things_on() {
	needs_tool
	expect_equal "input and output" "$(echo hello | gmon run -q cat)" hello
	gmon_run -- sh -c 'exit 42'
	expect_status 42
	gmon_run -- sh -c 'kill -TERM $$'
	expect_status 143
	gmon run -q -- sh -c 'trap "exit 9" USR1; touch ready; while :; do sleep 0.05; done' &
	until [[ -e ready ]]; do sleep 0.02; done
	kill -USR1 $!
	wait $! || status=$?
	expect_status 9
}

test_follows_children_and_keeps_runs_apart() {
	needs_tool
	build endings glibc
	gmon_run -- sh -c './app return; mkdir x; cd x; ../app return'
	echo mine >gmon.data/notes
	gmon_run -- ./app return
	expect_equal "this run" "$(reported calls leaf)" 1000
	expect_equal "the last run" "$(reported calls leaf gmon.data.old)" 2000
	expect_equal "the user's file" "$(cat gmon.data/notes)" mine
	gmon_run -- ./no-such-program
	expect_status 127
	expect_equal "after a typing error" "$(reported calls leaf gmon.data.old)" 2000
}

test_removes_only_its_own_files() {
	needs_tool
	mkdir results
	echo mine >results/notes.gmon
	for _ in 1 2 3; do gmon run -q -o results true; done
	expect_equal "the user's file" "$(cat results/notes.gmon)" mine
}

# Or the next rank would take this one's file for the last run's.
test_stops_if_a_rank_cannot_join() {
	needs_tool
	(trap '' XFSZ && PMI_RANK=0 PMI_SIZE=2 prlimit --fsize=0 gmon run true 2>&1) | cat >err || true
	expect_text err 'cannot write gmon.data/.gmon.lock'
}

test_under_mpirun() {
	needs_tool
	needs mpirun
	build endings glibc
	for _ in 1 2; do mpirun --allow-run-as-root --oversubscribe -n 4 gmon run -q -- ./app return >out; done
	expect_equal "this run" "$(reported calls leaf)" 4000
	expect_equal "the last run" "$(reported calls leaf gmon.data.old)" 4000
	expect_calls leaf 4000 gmon.out.{0..3}
}

test_ranks_are_read_as_the_library_reads_them() {
	needs_tool
	build endings glibc
	for rank in 0 1; do
		OMPI_COMM_WORLD_RANK='' PMI_RANK=$rank PMI_SIZE=2 gmon run -q -- ./app return >out
	done
	expect_equal "both ranks" "$(reported calls leaf)" 2000
	expect_calls leaf 2000 gmon.out.{0,1}
}

slow_sanitized_programs() {
	needs_tool
	for sanitizer in address thread; do
		build habits glibc "-fsanitize=$sanitizer"
		setarch -R gmon run -q -- ./app has_threads
		expect_equal calls "$(reported calls leaf)" 500
	done
}

test_says_why_it_cannot() {
	needs_tool
	build endings plain -static
	gmon_run -- ./app _exit
	expect_status 5
	expect_text err 'statically linked'
}

test_says_that_a_program_is_set_id() {
	needs_tool
	build endings plain
	make_set_id
	gmon_run -- ./app _exit
	expect_text err 'set-id'
}

test_finds_its_library_when_moved() {
	needs_tool
	mkdir "moved here"
	cp -a "$prefix"/{bin,lib} "moved here"
	"moved here/bin/gmon" run -q -- cat /proc/self/maps >out
	expect_text out 'moved here/lib.*/libgmon'
}

# A page spells --name as "Fl -name", or as "-name" after a short option.
test_every_subcommand_and_option_is_in_the_manual() {
	needs_reader
	local command option pages=$prefix/share/man/man1
	gmon --help | sed -n '/^Examples:/q; s/^  \([a-z]*\) .*/\1/p' >commands
	expect_between subcommands "$(wc -l <commands)" 13 99
	while read -r command; do
		gmon "$command" --help >out
		expect_text out "^  .*gmon $command"
		expect_text "$pages/gmon.1" "^.It Xr gmon-$command 1"
		cat "$pages/gmon-$command.1" "$pages/gmon.1" >"$command.page"
		# Its page says that it takes their options.
		[[ $command != compare ]] || cat "$pages"/gmon-{diff,run}.1 >>compare.page
		sed -n '/^Options:/,/^$/s/^ *\(-., \)\?--\([a-z-]*\).*/\2/p' out >options
		while read -r option; do
			[[ $option == version ]] || expect_text "$command.page" " -$option( |\$)"
		done <options
	done <commands
}

test_links_of_the_installed_manual() {
	needs_tool
	local page link
	for page in "$prefix"/share/doc/libgmon/{README,doc/*,doc/design/*}.md; do
		grep -oP '\]\(\K[^)#:]+(?=[)#])' "$page" >links || [[ -f $page ]] || fail "$page is missing"
		while read -r link; do
			[[ -e ${page%/*}/$link ]] || fail "$page has a dead link to $link"
		done <links
	done
}

slow_conventions() {
	needs_tool
	gmon --version >out
	expect_text out '^gmon .*[0-9]'
	for words in '' nonsense 'report --nonsense' 'export' 'export -f x' 'merge a' 'merge --json -o - a' 'split --by thread' 'run' 'report -n x'; do
		# shellcheck disable=SC2086 # several words
		exits_with 2 $words
	done
	build sampling
	gmon run -q --hz 2000 -- ./app split 1
	gmon report >out 2>err
	expect_equal "escape codes off a terminal" "$(tr -cd '\033' <out)" ""
	exec 3> >(true)
	wait $!
	(trap '' PIPE && gmon dump >&3 2>err) || true
	expect_equal "complaints about a closed pipe" "$(cat err)" ""
}

# misused PATTERN ARGUMENT...
misused() {
	exits_with 2 "${@:2}"
	expect_text err "$1"
}

test_says_what_is_wrong_with_an_option() {
	needs_reader
	misused ' --json takes no value' report --json=yes
	misused ' --help takes no value' report --help=all
	misused 'unknown option -V' report -V
	misused 'ambiguous option --li' report --li
	misused 'from 0 to a billion' report --limit 2e9
}

test_ambiguous_rate() {
	needs_tool
	for rate in 1.000 1,000 '10.000 Hz'; do misused "--hz $rate is ambiguous" run --hz "$rate" true; done
	for rate in 1000 1.000k 100.0; do gmon run -q --hz $rate true; done
}

test_bad_settings_start_nothing() {
	needs_tool
	local flag variable
	for flag in --hz={0,20001,5x,} --interval={soon,1h30,1:,} --delay=1,000 --clock=moon --out=%z; do
		misused "^gmon: ${flag%=*} " run "$flag" -- touch ran
	done
	for variable in GMON_{HZ,SOURCE,INTERVAL,MAX_OVERHEAD,KERNEL_TIME,SECCOMP,PAUSED,DELAY,DURATION,SCHED,CLOCK,OUTSIDE,VERBOSE,OUT}; do
		(export "$variable=50%x" && misused "$variable=50%x, in the environment, " run -- touch ran)
	done
	misused 'a timer gives at most' run --source timer --hz 5000 -- touch ran
	expect_files
	GMON_CLOCK=moon GMON_HZ=' ' gmon run -q --clock ' CPU ' true
}

test_times_are_read_as_the_library_reads_them() {
	needs_tool
	for time in 1:30 1h30m '1,5 min' '2 days'; do
		gmon run -q --interval "$time" --duration "$time" -- true 2>err
		expect_equal "what was said of $time" "$(cat err)" ""
	done
	# shellcheck disable=SC2016 # for the inner shell
	timeout 20 gmon run -q --interval 0:00,05 -- bash -c 'until compgen -G "gmon.data/bash.$$.*"; do :; done' >out
}

test_stray_words_before_the_command() {
	needs_tool
	misused 'as in --count=touch;' run --count touch -- ran
	misused "'touch' stands before --" run --count=z touch -- ran
	misused "'touch' stands before --" run --sched touch -q -- ran
	misused "'min' stands before --" run --delay 2 min -- touch ran
	expect_files
	expect_equal "after --" "$(gmon run -q -- echo a -- b)" "a -- b"
	expect_equal "without options" "$(gmon run echo a -- b 2>err)" "a -- b"
}

test_runs_at_the_same_time() {
	needs_tool
	build endings glibc
	mkfifo ready go
	gmon run -q -- sh -c './app return; echo >ready; read -r _ <go; ./app return' >out &
	read -r _ <ready
	gmon_run -q -- ./app return
	echo >go
	wait $!
	expect_text err 'another gmon run is using gmon.data, so this one writes to gmon.data.2'
	expect_equal "the first run" "$(reported calls leaf gmon.data)" 2000
	expect_equal "the second" "$(reported calls leaf gmon.data.2)" 1000
	expect_calls leaf 1000 gmon.out.*
}

test_run_within_a_run() {
	needs_tool
	build endings glibc
	gmon_run -- sh -c './app return; gmon run -- ./app return; ./app return'
	expect_equal "the outer run" "$(reported calls leaf gmon.data)" 2000
	expect_equal "the inner" "$(reported calls leaf gmon.data.2)" 1000
}

test_around_mpirun() {
	needs_tool
	needs mpirun
	build endings glibc
	gmon_run -- mpirun --allow-run-as-root --oversubscribe -n 3 ./app return
	expect_equal calls "$(reported calls leaf)" 3000
	expect_calls leaf 3000 gmon.out.{0..2}
}

test_ranks_of_a_larger_job_are_set_aside() {
	needs_tool
	build endings pie
	local start size rank
	for start in 'gmon run -q --' 'env GMON_OUT=gmon.out.%r'; do
		for size in 4 2; do
			for ((rank = 0; rank < size; rank++)); do
				PMI_RANK=$rank PMI_SIZE=$size $start ./app return >out 2>>err
			done
		done
		expect_calls leaf 2000 gmon.out.*
		expect_calls leaf 2000 .gmon.out.{2,3}.old
		expect_text err 'ranks 2 to 3 of an earlier, larger job'
		rm gmon.out.* .gmon.out.* err
	done
}

test_file_of_a_killed_rank_is_set_aside() {
	needs_tool
	build endings pie
	local killed rank
	for killed in 0 1; do
		for rank in 0 1 2 3; do PMI_RANK=$rank PMI_SIZE=4 gmon run -q --no-names -- ./app return >out; done
		touch -d '1 minute ago' gmon.out.*
		PMI_RANK=0 PMI_SIZE=2 gmon_run -- ./nope
		expect_calls leaf 4000 gmon.out.*
		for rank in 0 1 2; do
			PMI_RANK=$rank PMI_SIZE=3 gmon_run -q --no-names -- sh -c "[ $rank != $killed ] || kill -9 \$\$; exec ./app return"
			cat err >>said
		done
		expect_calls leaf 2000 gmon.out.*
		expect_calls leaf 2000 .gmon.out.{$killed,3}.old
		expect_text said 'rank 3 of an earlier, larger job'
		rm gmon.out.* .gmon.out.* said
	done
}

test_says_that_there_is_no_gmon_out_to_name() {
	needs_tool
	build endings glibc
	gmon_run --no-names --out bar -- true
	expect_text err '--out had no gmon.out to name: .*-pg, or --count'
	gmon_run --no-names --out bar -- sh -c './app return; true'
	expect_no_text err 'no gmon.out'
	expect_calls leaf 1000 bar
}

test_equal_pids_on_two_hosts() {
	needs_tool
	local isolated=(unshare --user --map-root-user --uts --pid --fork --mount-proc) rank
	"${isolated[@]}" true || skip "needs namespaces"
	build endings glibc
	for rank in 0 1; do
		PMI_RANK=$rank PMI_SIZE=2 "${isolated[@]}" sh -c "hostname node$rank && exec gmon run -q -- ./app return" >out
	done
	expect_equal "different pids" "$(gmon threads --json | jq '[.threads[].pid] | unique | length')" 1
	expect_equal calls "$(reported calls leaf)" 2000
	expect_equal "records of runs" "$(gmon dump | grep -c '^run .*host="node[01]"')" 2
	expect_calls leaf 2000 gmon.out.{0,1}
}
