# shellcheck shell=bash disable=SC2154 # variables are shared with lib.sh
# What the scheduler log costs.

bench_sched() {
	local switch="./threads.linked switch 200000" with_log="GMON_SCHED=1 GMON_DETAIL=log"
	printf '\nThe scheduler log\n'
	build threads
	measure "$rounds" "./threads.plain switch 200000" "$switch" "$with_log $switch"
	row "us for a context switch, unprofiled" "$(median %.2f 'cpu(1) * 5')"
	row "us added, log off" "$(median %.2f '(cpu(2) - cpu(1)) * 5')"
	row "us added, log on, the sampler's work included" "$(median %.2f '(cpu(3) - cpu(1)) * 5')"
	gcc -O2 -D_GNU_SOURCE "-I$prefix/include" "$source/bench/work/threads.c" -o marks -Wl,--no-as-needed "${link[@]}"
	./marks mark 4000 >rounds
	row "ns for gmon_mark(), log off" "$(median %.0f 'cpu(1)')"
	GMON_SCHED=1 ./marks mark 4000 >rounds
	row "ns for gmon_mark(), log on" "$(median %.0f 'cpu(1)')"
	rm -rf log
}
