# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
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

test_pprof() {
	needs go /usr/share/gocode/src/github.com/google/pprof/pprof.go
	profile outside glibc unequal
	GO111MODULE=off GOPATH=/usr/share/gocode GOFLAGS='' go build -o pprof github.com/google/pprof
	gmon export --format pprof -o profile.pb.gz
	./pprof -top -unit=ms profile.pb.gz >out 2>err
	expect_equal "complaints" "$(cat err)" ""
	expect_near "heavy_caller's total" "$(awk '$NF == "heavy_caller" { print $4 / 1000 }' out)" 0.54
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
	expect_text out '"command":"the parent".*"notes":\[\]'
	gmon export --format pprof . 2>err | gzip -d >out
	expect_equal "pprof's mappings" "$(grep -oaE '(child|parent)\.exe' out | xargs)" "parent.exe child.exe"
}

# in_browser FUNCTION [PATH] runs that function of page_checks.js on the exported page.
in_browser() {
	local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync "--user-data-dir=$PWD/browser" "--window-size=1200,900")
	[[ $EUID != 0 ]] || flags+=(--no-sandbox)
	gmon export --format html -o page.html "${@:2}"
	{ cat page.html && echo '<script>' && cat "$tests/page_checks.js" && echo "runCheck($1);</script>"; } >checked.html
	chromium "${flags[@]}" --dump-dom "file://$PWD/checked.html" 2>/dev/null | grep -o '<title>[^<]*' >out
	expect_equal "the page's verdict" "$(head -n 1 out)" "<title>passed"
}

test_page() {
	needs chromium
	profile sampling glibc sleeper
	in_browser checkControls
	expect_equal "outside references" "$(grep -cE '(src|href)=|url\(' page.html || true)" 0
}

test_page_keeps_names_as_text() {
	needs chromium
	profile names glibc
	in_browser checkNames
}

# The log is made up: on a busy CPU, each real yield would give a whole time slice to a stranger.
test_timeline_of_a_million_switches() {
	needs chromium
	needs_reader
	awk 'BEGIN {
		print "1 7 1 0 0 4000000000 250 0 1 0 0 0 0 0 1|app\n3 1 7|first\n3 2 8|second"
		for (i = 0; i < 1000000; i++) printf "8 0 %d %.0f 0\n8 1 %d %.0f 0\n", i % 2 + 1, i * 4000, i % 2 + 1, i * 4000 + 3000
	}' | detail_file >log.gmon
	in_browser checkTimeline log.gmon
}
