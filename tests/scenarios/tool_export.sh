# shellcheck shell=bash disable=SC2154,SC2034,SC2016 # variables are shared with lib.sh, or jq's
# Each export, read by its real reader.

# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"

test_folded() {
	profile outside glibc unequal
	gmon export --format folded >out
	expect_near "seconds under heavy_caller" "$(awk '/;heavy_caller;work/ { sum += $NF } END { print sum }' out) / $(gmon report --json | jq .rate)" 0.54
}

test_callgrind() {
	needs callgrind_annotate
	profile outside glibc unequal
	gmon export --format callgrind -o callgrind.out
	callgrind_annotate --inclusive=yes --auto=no --tree=caller callgrind.out | tr -d , >out
	expect_near "heavy_caller's total" "$(awk '/\*.*:heavy_caller/ { print $1 / 1e6; exit }' out)" 0.54
	expect_text out 'frequent_caller \(60x\)'
}

# The program is built in another directory, with its time in code from a header.
test_callgrind_files() {
	needs callgrind_annotate
	needs_tool
	mkdir source
	cp "$tests"/programs/{inlining.c,subject.h} source
	(cd source && build ./inlining.c glibc)
	gmon run -q -- source/app inlined
	gmon export --format callgrind -o callgrind.out
	callgrind_annotate --auto=yes callgrind.out source/inlining.c 2>err | tr -d , >out
	expect_equal complaints "$(cat err)" ""
	expect_near "host's time in the header" "$(awk '/source.subject.h:host/ { print $1 / 1e6; exit }' out)" 0.3
	expect_text out '^-- Auto-annotated source: .*source/subject.h'
	expect_text out '=> .*:leaf \(1000x\)'
}

test_inlined_frames() {
	profile inlining glibc inlined
	gmon export --format folded >out
	expect_equal "inlined frames that were not asked for" "$(grep -c tucked_in out || true)" 0
	gmon export --format folded --inline >out
	expect_near "seconds in folded" "$(awk '/;host;tucked_in;use_ms/ { sum += $NF } END { print sum }' out) / $(gmon report --json | jq .rate)" 0.3
	gmon export --format callgrind --inline >out
	expect_text out '^c?fn=.* tucked_in$'
	gmon export --format html --inline >out
	expect_text out '"tucked_in"'
	gmon export --format firefox --inline >out 2>err
	expect_near "seconds in firefox" "$(firefox 'under("tucked_in")')" 0.3
	expect_equal "depths" "$(firefox '[.shared.frameTable | range(.length) as $i |
		select(.func[$i] | name == "tucked_in").inlineDepth[$i]] | unique | tostring')" '[1]'
}

# firefox FILTER reads ./out.  under(NAME) is the seconds of the samples that have NAME on the stack.
firefox() {
	jq -r '.shared as $s | def name: $s.stringArray[$s.funcTable.name[.]];
		def names: recurse($s.stackTable.prefix[.] // empty) | $s.frameTable.func[$s.stackTable.frame[.]] | name;
		def under($name): [.threads[].samples | range(.length) as $i |
			select(any(.stack[$i] | names; . == $name)).weight[$i]] | add / 1000;
		def thread($name): first(.threads[] | select(.name == $name));
		def markers($name): .markers | range(.length) as $i | select($s.stringArray[.name[$i]] == $name) |
			{ seconds: ((.endTime[$i] - .startTime[$i]) / 1000), data: .data[$i] };
		'"$1" out
}

expect_whole_tables() {
	expect_equal "columns of another length than their table's" \
		"$(firefox '[.. | objects | select(has("length")) | .length as $n | .[] | arrays | select(length != $n)] | length')" 0
}

expect_as_reported() {
	expect_between "$1's difference from the report" "$2 - $(reported total_seconds "$1")" -1e-6 1e-6
}

test_firefox() {
	profile outside glibc unequal
	gmon export --format firefox >out 2>err
	expect_no_text err 'order along the timeline'
	expect_whole_tables
	expect_as_reported heavy_caller "$(firefox 'under("heavy_caller")')"
	expect_as_reported work "$(firefox 'under("work")')"
}

test_firefox_times_come_from_slices() {
	needs_native "the moment of a start"
	profile phases pie two_stages
	local middle
	middle=$(cat out)
	gmon export --format firefox >out 2>err
	expect_near "before the sleep's middle" "$(jq "[.threads[0].samples | [.time, .weight] | transpose[] |
		select(.[0] < 1000 * $middle)[1]] | add / 1000" out)" 0.3
	# It wakes to print that moment, and a sample may hit it there.
	expect_equal "around that moment" "$(jq "[.threads[0].samples.time[] | select(. - 1000 * $middle | fabs | . > 20 and . < 100)] | length" out)" 0
	gmon export --format firefox app gmon.out >out 2>err
	expect_text err 'order along the timeline means nothing'
	expect_near "from a gmon.out" "$(firefox 'under("serve")')" 0.3
	"$tests/unhex" <"$tests/data/detail-1.hex" >stored.gmon
	gmon export --format firefox stored.gmon >out 2>err
	expect_whole_tables
}

test_firefox_with_a_log() {
	needs_perf
	needs_tool
	build scheduling
	gmon run -q --sched --clock wall -- ./app rivals >out
	gmon export --format firefox >out 2>err
	expect_whole_tables
	expect_as_reported work "$(firefox 'under("work")')"
	expect_as_reported main "$(firefox 'under("main")')"
	expect_equal marks "$(firefox '[thread("victim") | markers("frame")] | length')" 20
	expect_near "on the CPU" "$(firefox '[thread("bully") | markers("Running").seconds] | add')" 0.5
	expect_between "waiting for a CPU" "$(firefox '[thread("victim") | markers("Waiting for a CPU").seconds] | add')" 0.15 60
	# A wait names only whoever had the CPU for longest, which may be another process.
	expect_equal "waiting for the rival" "$(firefox '[thread("victim") | markers("Waiting for a CPU").data.by] | index("bully") != null')" true
	expect_between "blocked in a join" "$(firefox '[thread("app") | markers("Blocked").seconds] | add')" 0.6 600
	expect_equal "samples out of order" "$(firefox '[.threads[].samples.time | select(. != sort)] | length')" 0
	expect_equal "tracks that share an id" "$(firefox '[.threads[].tid] | length - (unique | length)')" 0
}

# Ranges in one address space, as pprof -raw prints them.
expect_mappings_apart() {
	local range end=0 count=0
	while read -r range _; do
		((${range%%/*} >= end)) || fail "mappings overlap: $(sed -n '/^Mappings/,$p' out)"
		range=${range#*/}
		end=${range%%/*} count=$((count + 1))
	done < <(sed -n '/^Mappings/,$s/^[0-9]*: //p' out | sort -g)
	expect_between mappings $count 2 100
}

slow_pprof() {
	needs go /usr/share/gocode/src/github.com/google/pprof/pprof.go
	profile outside glibc unequal
	GO111MODULE=off GOPATH=/usr/share/gocode GOFLAGS='' go build -o pprof github.com/google/pprof
	gmon export --format pprof -o profile.pb.gz
	./pprof -top -unit=ms profile.pb.gz >out 2>err
	expect_equal "complaints" "$(cat err)" ""
	expect_near "heavy_caller's total" "$(awk '$NF == "heavy_caller" { print $4 / 1000 }' out)" 0.54
	expect_near "an inlined function's total" "$(awk '/ use_ms \(inline\)$/ { print $4 / 1000 }' out)" 0.6
	./pprof -raw profile.pb.gz >out
	expect_mappings_apart
	./pprof -top -sample_index=calls profile.pb.gz >out
	expect_text out '^ +61 .* work$'
}

test_pprof_strings_are_utf8() {
	needs_reader
	printf '%s\n' '1 7 1 0 0 0 250' $'3 1 7|cut short \303' '4 0 0 16' '5 1 1 0 5' | detail_file >cut.gmon
	gmon export --format pprof cut.gmon | gzip -d >out
	grep -qaF 'cut short \xc3' out
}

test_titles_follow_the_selection() {
	needs_reader
	printf '%s\n' '1 8 7 2000 0 0 250|child||the child' '2|child.exe' '7 1|kind|things lost' | detail_file >a.gmon
	printf '%s\n' '1 7 1 1000 0 0 250|parent||the parent' '2|parent.exe' | detail_file >b.gmon
	gmon export --format callgrind . >out 2>err
	expect_text out '^cmd: the parent$'
	gmon export --format callgrind --process child . >out 2>err
	expect_text out '^cmd: the child$'
	gmon export --format html --process parent . >out
	expect_text out '"command":"the parent"'
	expect_no_text out 'things lost'
	gmon export --format pprof . 2>err | gzip -d >out
	expect_equal "pprof's mappings" "$(grep -oaE '(child|parent)\.exe' out | xargs)" "parent.exe child.exe"
}
