# shellcheck shell=bash disable=SC2154 # variables are shared with lib.sh
# Whether a second core gains what gmon report --elapsed predicts from a run on one.

bench_serial() {
	local gmon=$prefix/bin/gmon job
	available duktape || return 0
	printf '\nThe gain from a second core\n'
	head -c 3000000 "$duktape/duktape.c" >text
	seq 2000000 | shuf >numbers
	for job in 'xz -T2 --block-size=1MiB -kf text' 'sort --parallel=2 -S 1G -o sorted numbers'; do
		# shellcheck disable=SC2086 # several words
		taskset -c 0 "$gmon" run -q -o one-core -- $job
		row "${job%% *}, predicted" \
			"$("$gmon" report --elapsed --json one-core 2>/dev/null | jq '.elapsed.speedups[1].speedup')x"
		measure 5 "taskset -c 0 $job" "taskset -c 0,1 $job"
		row "${job%% *}, measured" "$(median %.2fx 'elapsed(1) / elapsed(2)')"
	done
}
