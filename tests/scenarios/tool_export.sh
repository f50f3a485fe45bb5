# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# Each export, read by its real reader.

profile_unequal() {
	needs_tool
	build outside glibc
	gmon run -q -- ./app unequal
}

test_folded() {
	profile_unequal
	gmon export --format folded >out
	expect_near "seconds under heavy_caller" "$(awk '/;heavy_caller;work/ { sum += $NF } END { print sum }' out) / $(gmon report --json | jq .rate)" 0.54
}

test_callgrind() {
	needs callgrind_annotate
	profile_unequal
	gmon export --format callgrind -o callgrind.out
	callgrind_annotate --inclusive=yes --auto=no --tree=caller callgrind.out | tr -d , >out
	expect_near "heavy_caller's total" "$(awk '/\*.*:heavy_caller/ { print $1 / 1e6; exit }' out)" 0.54
	expect_text out 'frequent_caller \(60x\)'
}

test_pprof() {
	needs go /usr/share/gocode/src/github.com/google/pprof/pprof.go
	profile_unequal
	GO111MODULE=off GOPATH=/usr/share/gocode GOFLAGS='' go build -o pprof github.com/google/pprof
	gmon export --format pprof -o profile.pb.gz
	./pprof -top -unit=ms profile.pb.gz >out 2>err
	expect_equal "complaints" "$(cat err)" ""
	expect_near "heavy_caller's total" "$(awk '$NF == "heavy_caller" { print $4 / 1000 }' out)" 0.54
	./pprof -top -sample_index=calls profile.pb.gz >out
	expect_text out '^ +61 .* work$'
}

# in_browser FUNCTION runs that function of page_checks.js on the exported page.
in_browser() {
	local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync "--user-data-dir=$PWD/browser" "--window-size=1200,900")
	[[ $EUID != 0 ]] || flags+=(--no-sandbox)
	gmon export --format html -o page.html
	{ cat page.html && echo '<script>' && cat "$tests/page_checks.js" && echo "runCheck($1);</script>"; } >checked.html
	chromium "${flags[@]}" --dump-dom "file://$PWD/checked.html" 2>/dev/null | grep -o '<title>[^<]*' >out
	expect_equal "the page's verdict" "$(head -n 1 out)" "<title>passed"
}

test_page() {
	needs chromium
	needs_tool
	build sampling glibc
	gmon run -q -- ./app sleeper
	in_browser checkControls
	expect_equal "outside references" "$(grep -cE '(src|href)=|url\(' page.html || true)" 0
}

test_page_keeps_names_as_text() {
	needs chromium
	needs_tool
	build names glibc
	gmon run -q -- ./app
	in_browser checkNames
}

test_timeline_of_a_million_switches() {
	needs chromium
	needs_tool
	needs_perf
	build scheduling
	gmon run -q --sched -- ./app yields 1300000 >out
	in_browser checkTimeline
}
