# shellcheck shell=bash disable=SC2154 # variables are shared with lib.sh
# What reading the profiles of many ranks costs.  Uses report.sh's synthesize.

bench_ranks() {
	local gmon=$prefix/bin/gmon rank first
	printf '\nRanks that each have 3,000 arcs and 3,000 stacks\n'
	gcc -O2 "-I$source" "$source/bench/synthesize.c" "$source"/format/{sink,crc32,detail_write,gmon_out_write}.c -o synthesize
	synthesize one 2000 1 1
	first=$(nm one/program | awk '$3 == "f0" { print $1 }')
	mkdir -p hundred thousand
	for ((rank = 0; rank < 1000; rank++)); do
		./synthesize "$PWD/one/program" "$first" 2000 3000 3000 $rank
		((rank >= 100)) || cp large.gmon hundred/$rank.gmon
		mv large.gmon thousand/$rank.gmon
	done
	measure 3 "$gmon report --by rank hundred" "$gmon report --by rank thousand" "$gmon report thousand"
	row "seconds for report --by rank, of 1,000" "$(median %.2f 'cpu(2)')"
	row "MB for that" "$(median %.0f 'kib(2) * 1024 / 1e6')"
	row "time over that for 100" "$(median %.1fx 'cpu(2) / cpu(1)')"
	row "seconds for the plain report, of 1,000" "$(median %.2f 'cpu(3)')"
	rm -r hundred thousand
}
