# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# The pages of gmon export and gmon diff.  What they show is tested in browser/, on these profiles.

# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"

page_data() { sed -n '/^<script type="application.json"/,/^<.script>/p' | sed '1d;$d'; }

# The log is made up: on a busy CPU, each real yield would give a whole time slice to a stranger.
# In each of its rounds of 4 units, the first thread runs for 1, waits for 1 and is blocked for 1.
make_log() {
	awk -v rounds="$1" -v unit="$2" 'BEGIN {
		printf "1 7 1 0 0 %.0f 250 0 1 0 0 0 0 0 1|app\n3 1 7 0 %.0f|first\n3 2 8 0 %.0f|second\n", n = 4 * rounds * unit, n, n
		for (t = 0; t < n; t += 4 * unit)
			printf "8 0 1 %.0f 0\n8 1 1 %.0f 0\n8 0 2 %.0f 0\n8 2 2 %.0f 0\n8 0 1 %.0f 0\n8 2 1 %.0f 0\n",
				t, t + unit, t + unit, t + 2 * unit, t + 2 * unit, t + 3 * unit
	}'
}

with_slices() { printf 'GMONDTL\n\2' && detail_file | tail -c +10; }

# As from gmon run --count, which could not count all the calls of __proto__.
make_inexact() {
	local main callee
	main=$(nm -t d program | awk '$3 == "main" { print $1 + 0 }')
	callee=$(nm -t d program | awk '$3 == "__proto__" { print $1 + 0 }')
	printf '%s\n' '1 7 1 0 0 0 250|app' "2|$PWD/program" '3 1 7|app' "4 0 1 $main" "4 1 1 $callee" '5 1 2 0 50' \
		"6 1 1 $main 1 $callee 1000" '11 1 5 4' "12 1 $callee 1 1" | detail_file
}

# Hits that are deep, narrow and without samples, among enough functions to scroll through.
make_deep() {
	local long=_ZN7leveldb16internal_storage27ConcurrentSkipListWithArenaIiE18WriteBatchInternal24InsertWithSequenceNumberEv
	functions tower main left right shared needle speck unsampled "$long" _ZN1a3BoxIiEltERKS1_ step{1..40} part{1..90}
	{
		echo "runs main;left;$(printf 'step%d;' {1..40})needle 3000"
		printf 'runs main;%s\n' 'left;shared 1000' 'right;shared 3000' 'right;_ZN1a3BoxIiEltERKS1_ 100' "right;$long 2720" 'right;part7;speck 1'
		printf 'runs main;right;part%d 2\n' {1..6} {8..90}
		printf '%s\n' 'runs main;right;part7 1' 'calls main;unsampled 5'
	} | made_up deep.gmon tower
}

# Three ranks of two threads each; and three runs a side, with many functions that are called more.
make_ranks_and_runs() {
	local i
	for i in 0 1 2; do
		made_up "ranks/$i.gmon" tower <<-END
			set rank $i
			set pid $((100 + 10 * i))
			runs main;left $((300 + 200 * i))
			runs main;right;shared $((100 + 50 * i)) 2
			calls main;left $((10 + i))
		END
		{ printf '%s\n' "runs main;left $((1000 + 10 * i))" 'calls main;right 30000' && seq 15 | sed 's,.*,calls step&;part& 1000,'; } | made_up "was$i/a.gmon" tower
		{ printf '%s\n' "runs main;left $((2000 - 10 * i))" 'calls main;right 30000' && seq 15 | sed 's,.*,calls step&;part& 3000,'; } | made_up "now$i/a.gmon" tower
	done
	made_up unsure/a.gmon tower <<<'runs main;left 1130'
}

# The second has a process from a release that did not tell the kernel's time apart.
make_kernel_time() {
	made_up faulty/a.gmon tower <<-'END'
		computes main;left 300
		faults main;left 640
		calls_kernel main;right;shared 200 2
		computes main;right;shared 100 2
		set minor_faults 491520
		set peak_bytes 69400000
	END
	made_up calm/a.gmon tower <<<$'computes main;left 300\ncalls_kernel main;right;shared 200 2\ncomputes main;right;shared 100 2'
	cp -r faulty mixed
	made_up mixed/b.gmon tower <<<$'set pid 200\nruns main;right;shared 100'
}

# Two labels, whose slowest spans lie at 2 s in the second thread, and at 8 s and 12 s in the first.
make_timed() {
	make_log 8 500000000
	cat <<-'END'
		14 0 0 0 1330000000 1000000000|<b>request
		15 100000 1000 3000
		15 29000000 2000000 1
		15 990000000 20000000 1
		16 2 2000000000 1000000000 0 0 0 100000000 0 0 3
		16 1 12000000000 30000000 0 0 0 2000000 28000000
		14 0 0 2 400000000 400000000|flush
		15 396000000 8000000 1
		16 1 8000000000 400000000 0 0 0 400000000
	END
}

make_shop() {
	build shop pie
	gmon run -q -o shop --sched -- ./app day 2
	gmon run -q -o busier -- ./app day 6
}

make_profiles() {
	make_deep
	make_ranks_and_runs
	make_kernel_time
	build names glibc
	gmon run -q -o names -- ./app
	functions program main 'a/b&c=#%20' '<b>bold</b>' '</script><!--' __proto__ _ZN5outer5inner6ParserIiE4readEv
	made_up odd/odd.gmon program <<-'END'
		runs main;<b>bold</b>;a/b&c=#%20 400
		runs main;</script><!-- 200
		runs main;__proto__;_ZN5outer5inner6ParserIiE4readEv 100
		calls main;__proto__ 5
		lost things 3
	END
	printf '%s\n' '1 7 1 0 0 0 250|<b>app||</title><img src=x>' '7 3|kind|<i>things</i>' | detail_file >losses.gmon
	make_inexact >inexact.gmon
	make_log 1 1000000000 | detail_file >slow.gmon
	make_log 1 1000000000 | with_slices >sliced.gmon
	{ make_log 8 500000000 && printf '%s\n' '8 4 1 4000000000|load' '8 4 1 12000000000|compact'; } | with_slices >marked.gmon
	mkdir spins
	printf '%s\n' '1 0 1000 1000 0 alone 1000' '2 0 1000 1000 0 gomp_barrier_wait 1000' \
		{1,2}' 1000 2000 1000 0 together 1000' | (cd spins && timeline a.gmon 7 0 2000)
	make_timed | with_slices >timed.gmon
	make_log 20000 50000 | detail_file >fast.gmon
	build shop library-only
	gmon run -q -o counted --count -- ./app day 2 2>/dev/null
	build contention plain
	gmon run -q -o chain --waits -- ./app chain >/dev/null
	gmon run -q -o turns --waits -- ./app turns plain >/dev/null
	build contention_hangs plain
	gmon run -q -o deadlock --waits -- ./app deadlock 2>/dev/null || true
	build times pie
	gmon run -q -o saves -- ./app saves
	gmon run -q -o jumps -- ./app jumps 0 1 2
	gmon run -q -o crowd --sched -- ./app crowd
	make_shop
	gmon run -q -o wall --clock wall -- ./app day 2
	gmon run -q -o pair --sched -- sh -c './app day 1 & ./app day 2; wait'
	run_quietly day 1
}

# in_browser BROWSER MAKER SCRIPT
in_browser() {
	needs_tool
	needs "$1" node "$tests/browser/node_modules/puppeteer-core"
	"$2"
	BROWSER=$1 HOME=$scratch node "$tests/browser/$3" >out 2>&1 ||
		fail "$(grep -A 20 '^ *not ok' out | cut -c -200 | grep . || tail -n 30 out)"
}

test_chromium() { in_browser chromium make_shop quick.js; }
slow_all_in_chromium() { in_browser chromium make_profiles all.js; }
stress_firefox() { in_browser firefox-esr make_profiles all.js; }

test_says_what_it_leaves_out() {
	profile shop pie day 1
	gmon export --format html --thread packer | page_data >out
	expect_json selection .selection '["--thread","packer"]'
	expect_text out 'wrap\(\);'
	gmon export --format html --no-source | page_data >out
	expect_json "source text" '[.hasSource, .files[].lines // empty]' '[false]'
}

test_starts_with_inlined_code_if_asked() {
	profile shop pie day 1
	gmon export --format html --inline | page_data >out
	expect_json "inlined code" '.startsInlined, (.functions[] | select(.name == "wrap").isInlined)' 'true true'
}

test_says_which_threads_may_be_idle() {
	needs_reader
	functions program main read pthread_mutex_lock
	printf 'waits main;%s\n' 'read 900 1' 'read 900 2' 'pthread_mutex_lock;read 900 3' | made_up a.gmon program
	gmon export --format html a.gmon | page_data >out
	expect_json "threads and locks" '[.threads[].mayBeIdle], .locks == [.samples.frame[2]]' '[false,true,true] true'
}

test_comparison_keeps_the_status() {
	needs_reader
	functions program main f
	made_up before/a.gmon program <<<'calls main;f 1000'
	made_up after/a.gmon program <<<'calls main;f 2000'
	status=0
	gmon diff --html --fail-over calls=2% before after >page.html 2>err || status=$?
	expect_status 3
	page_data <page.html >out
	expect_json gate '.gate.failures' '["f: calls went from 1,000 to 2,000 (+100%), over the limit of 2%; most of the new calls are from main"]'
}
