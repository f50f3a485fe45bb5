# shellcheck shell=bash disable=SC2154 # variables are shared with lib.sh
# What the page of a large profile costs, in real browsers.

bench_page() {
	local gmon=$prefix/bin/gmon driver=$source/tests/browser browser action figure
	printf '\nThe page of 500 threads, with the scheduler log\n'
	[[ -e $driver/node_modules ]] || { skip page "puppeteer-core (./quickstart check installs it)" && return; }
	gcc -O2 -g -pthread -D_GNU_SOURCE "$source/bench/work/stacks.c" -o stacks
	"$gmon" run -q --sched --hz 10000 -o stacks.data -- ./stacks 500 400
	measure 3 "$gmon export --format html -o stacks.html stacks.data"
	row "distinct stacks" "$("$gmon" export --format folded stacks.data 2>/dev/null | wc -l)"
	row "MB" "$(($(stat -c %s stacks.html) / 1000000))"
	row "seconds to export" "$(median %.2f 'cpu(1)')"
	for browser in chromium firefox-esr; do
		has $browser || { skip $browser $browser && continue; }
		node "$driver/timing.js" $browser stacks.html | while IFS=$'\t' read -r action figure; do
			row "$browser, ms: $action" "$figure"
		done
	done
}
